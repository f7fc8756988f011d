"""The transport over a real sshd. No command uploads or downloads yet, so a unit test's case drives it."""
# needs: hosts

import os
import unittest
from pathlib import Path

from rig import PROGRAM, run
from rig.hosts import A, B, SSH_CONFIG, host_file


class OverSsh(unittest.TestCase):
    def test_upload_run_and_download_reach_the_host_that_is_named(self) -> None:
        unit_tests = Path(PROGRAM).parents[1] / 'tests/transport_test'
        run([unit_tests, '--test-case=round trip*'], 0, env={**os.environ, 'TRANSPORT_SSH_CONFIG': SSH_CONFIG})
        self.assertEqual(sorted(os.listdir(host_file(B, '/srv/round trip'))), ['input', 'output', 'run'])
        self.assertFalse(host_file(A, '/srv/round trip').exists())
