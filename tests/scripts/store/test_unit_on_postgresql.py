"""The store's unit tests again, on PostgreSQL."""
# needs: throwaway postgresql

import os
import unittest
from pathlib import Path

from rig import PROGRAM, run
from rig.servers import POSTGRESQL, new_database, postgresql


class UnitTests(unittest.TestCase):
    def test_they_pass(self):
        postgresql("start")
        variables = {"BUNRAKU_TEST_POSTGRESQL": new_database(), "BUNRAKU_TEST_POSTGRESQL_CONTROL": str(POSTGRESQL)}
        run([Path(PROGRAM).parents[1] / "tests/store_test"], env=os.environ | variables, stdout=None, stderr=None)
