"""Debian's octocatalog-diff, unchanged, takes facts and catalogs from our server."""
# needs: throwaway octocatalog-diff

import json

from rig import run
from scripts.server.fixtures import ROLE_OID, ServerTest

# It takes only RSA keys, and the server has one.
TOOL = "puppet.example.com"
WEB = "web.example.com"
MANIFEST = """file { '/etc/motd': content => "%s ${facts['colour']} ${trusted['extensions']['pp_role']}" }
notify { '%s': }"""
CHANGES = [("+", "Notify", "new"), ("-", "Notify", "old"), ("~", "File", "/etc/motd")]


class OctocatalogDiff(ServerTest):
    def setUp(self) -> None:
        self.site = self.new_site(query_allowlist=TOOL, catalog_allowlist=TOOL)
        self.site.code({"manifests/site.pp": MANIFEST % ("Hello", "old")})
        self.site.code({"manifests/site.pp": MANIFEST % ("Goodbye", "new")}, "feature")

    def start(self) -> None:
        self.tool = self.site.start().administrator()
        self.expect(self.site.enrol(WEB, f"{ROLE_OID}=ASN1:UTF8String:web").catalog(facts={"colour": "red"}), 200)

    def diff(self, *flags: str) -> list[str]:
        """The file's content before and after."""
        address = f"localhost:{self.site.port}"
        files = {"ca": self.site.path("ssl/certs/ca.pem"), "client-cert": self.tool.certificate,
                 "client-key": self.tool.key}
        tls = [word for service in ("puppetdb", "puppet-master") for name, path in files.items()
               for word in (f"--{service}-ssl-{name}", path)]
        done = run(["octocatalog-diff", "-n", WEB, "-f", "production", "-t", "feature", "--output-format", "json",
                    "--puppetdb-url", f"https://{address}", "--to-puppet-master", address, *tls,
                    *(flag.replace("SERVER", address) for flag in flags)], 2)
        found = sorted(json.loads(done.stdout)["diff"], key=lambda change: change["diff_type"])
        self.assertEqual([(change["diff_type"], change["type"], change["title"]) for change in found], CHANGES)
        return [found[-1]["old_value"], found[-1]["new_value"]]

    def stored_notices(self) -> list[str]:
        return [row["title"] for row in json.loads(self.site.run("query", "resources { type = 'Notify' }").stdout)]

    def test_version_4_stores_nothing_unless_told_to(self) -> None:
        self.start()
        flags = "--from-puppet-master", "SERVER", "--puppet-master-api-version", "4"
        self.assertEqual(self.diff(*flags), ["Hello red web", "Goodbye red web"])
        self.assertEqual(self.stored_notices(), ["old"])
        self.diff(*flags, "--to-puppet-master-update-catalog")
        self.assertEqual(self.stored_notices(), ["new"])

    def test_against_the_stored_catalog(self) -> None:
        self.start()
        self.site.code({"manifests/site.pp": "fail('the stored catalog is to be used')"})
        # PuppetDB's form of a catalog has no `kind`, and gives the main stage an alias.
        ignored = "--ignore", "*[*]kind", "--ignore", "Stage[main]"
        self.assertEqual(self.diff("--from-puppetdb", "--puppet-master-api-version", "4", *ignored),
                         ["Hello red web", "Goodbye red web"])

    def test_version_3_with_a_rule_that_lets_it_pose_as_the_node(self) -> None:
        rules = [("/puppet-ca", "path", {"allow-unauthenticated": True}),
                 ("^/puppet/v3/catalog/([^/]+)$", "regex", {"allow": ["$1", TOOL]})]
        self.site.write("conf/auth.conf", json.dumps({"authorization": {"version": 1, "rules": [
            {"name": path, "sort-order": 1, "match-request": {"path": path, "type": kind}, **who}
            for path, kind, who in rules]}}))
        self.start()
        self.assertEqual(self.diff("--from-puppet-master", "SERVER"), ["Hello red ", "Goodbye red "])
