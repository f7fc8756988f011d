"""The unit tests that use a store, again, on PostgreSQL."""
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
        for name in ("store_test", "preview_test"):
            run([Path(PROGRAM).parents[1] / "tests" / name], env=os.environ | variables, stdout=None, stderr=None)
