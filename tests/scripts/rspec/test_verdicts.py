"""Each matcher, hook and setting passes and fails where it does under the real rspec-puppet 5 and Puppet 8.10."""
# needs: rspec

import unittest

from rig import PROGRAM
from scripts.rspec.demo import DATA, verdicts_of


class Verdicts(unittest.TestCase):
    maxDiff = None

    def check(self, *flags):
        self.assertEqual(verdicts_of([PROGRAM, "rspec", *flags]), (DATA / "verdicts.txt").read_text().splitlines())

    def test_in_one_process(self):
        self.check("--jobs", "1")

    def test_in_workers(self):
        self.check("--jobs", "3")
