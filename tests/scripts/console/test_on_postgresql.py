"""The console's pages on PostgreSQL."""
# needs: throwaway postgresql

from rig.servers import new_database, postgresql
from scripts.console import test_pages
from scripts.console.fixtures import Site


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
