"""Runs the README's examples in a copy of examples/, and compares what they print with what the README shows."""
# needs: throwaway

import re
import shutil
import subprocess
import unittest

from rig import PROGRAM, PROJECT, run, scratch_directory

# What differs from one machine or run to the next.
VARYING = re.compile(r"(?<=catalog for )\S+|[\d.]+(?= seconds)|(?<=HEAD \()\w+")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", (PROJECT / "README.md").read_text(), re.MULTILINE | re.DOTALL)


class Readme(unittest.TestCase):
    def setUp(self):
        self.checkout = scratch_directory()
        shutil.copytree(PROJECT / "examples", self.checkout / "examples", symlinks=True)
        self.shell("git init -q && git add . && git -c user.name=Test -c user.email=test@example.com commit -qm Start")
        (self.checkout / "build").mkdir()
        (self.checkout / "build/bunraku").symlink_to(PROGRAM)

    def shell(self, script):
        done = run(["bash", "-c", script], None, cwd=self.checkout, stderr=subprocess.STDOUT)
        self.assertIn(done.returncode, (0, 2), f"{script}\n{done.stdout}")  # 2 means differences.
        return done.stdout

    def test_sessions_print_what_is_shown(self):
        self.maxDiff = None
        self.assertGreaterEqual(len(blocks("console")), 2)
        for session in blocks("console"):
            lines = session.splitlines(keepends=True)
            typed = "".join(line[2:] for line in lines if line.startswith("$ "))
            shown = "".join(line for line in lines if not line.startswith("$ "))
            self.assertEqual(VARYING.sub("", self.shell(f"set -e\n{typed}")), VARYING.sub("", shown))

    def test_commands_succeed(self):
        # `./dev demo` and `./dev test` build the program, and then run what cli/quickstart and this suite do.
        commands = [line for block in blocks("sh") for line in block.splitlines() if not line.startswith("./dev ")]
        self.assertGreaterEqual(len(commands), 3)
        for command in commands:
            self.assertNotEqual(self.shell(command), "", command)
