"""Under `bunraku rspec` errors have Puppet's classes and messages, and under other commands our own.

The YAML files in tests/data/rspec/wording hold what Puppet 8.10 raised under rspec-puppet 5. To add a case, give it an
empty value and run `RECORD=1 rspec` there with the real gems.
"""
# needs: rspec

import json
import shutil
import unittest

import yaml

from rig import PROGRAM, TESTS, run, scratch_directory

SUITE = TESTS / "data/rspec/wording"


class Wording(unittest.TestCase):
    def test_each_recorded_exception(self):
        copy = shutil.copytree(SUITE, scratch_directory() / "wording")
        run([PROGRAM, "rspec", "--format", "json", "--out", "result.json"], None, cwd=copy)
        report = json.loads((copy / "result.json").read_text())
        differences = [f"{example['full_description']}\n{example.get('exception', {}).get('message')}"
                       for example in report["examples"] if example["status"] != "passed"]
        self.assertFalse(differences, "\n".join(differences))
        recorded = sum(len(yaml.safe_load(path.read_text())) for path in SUITE.glob("*.yaml"))
        self.assertEqual(len(report["examples"]), recorded)

    def test_other_commands_keep_our_words(self):
        code = "class c(Optional[Integer[1]] $a) {} class { 'c': a => 0 }"
        said = run([PROGRAM, "apply", "--noop", "--vardir", scratch_directory(), "-e", code], 1).stderr
        self.assertIn("Class[C]: parameter 'a' expects a value of type Optional[Integer[1]], got 0", said)
        self.assertNotIn("Evaluation Error", said)
        self.assertNotIn("Puppet raises", said)
