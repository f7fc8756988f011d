"""The console's pages in a confined worker of the server, and on PostgreSQL."""
# needs: throwaway postgresql

from urllib.parse import urlencode

from rig.servers import new_database, postgresql
from scripts.console import test_pages
from scripts.console.fixtures import Site, text_of
from scripts.server.fixtures import ServerTest

NODE = "web1.example.com"


class OnTheServer(ServerTest):
    def test_why_compiles_with_ruby(self):
        site = self.new_site(server_console="true")
        site.code({"manifests/site.pp": "notify { 'sum': message => inline_template('<%= 6 * 7 %>') }"})
        self.expect(site.start().enrol(NODE).catalog(), 200)
        headers = {"Authorization": "Bearer " + site.run("console", "token", "issue", "ann").stdout.strip()}
        path = "/console/data/node/why?" + urlencode({"name": NODE, "resource": "Notify[sum]"})
        # The same worker answers twice, and is none the worse for its child.
        for _ in range(2):
            page = self.expect(site.stranger().ask("GET", path, headers=headers), 200)
            self.assertIn("message 42 won the declaration manifests/site.pp:1", text_of(page.text))


class OnPostgresql(test_pages.Fleet):
    # It tries the pages, and not the store.
    test_random_fields_never_break_a_page = None

    @classmethod
    def setUpClass(cls):
        postgresql("start")
        cls.addClassCleanup(postgresql, "stop")
        site = Site()
        site.settings += ["--store", new_database()]
        site.fill()
        cls.start(site)
