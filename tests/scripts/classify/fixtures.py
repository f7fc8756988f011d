"""What the classifier's tests share: a scratch inventory."""

import json
import os
import subprocess
import unittest
from typing import Any

from rig import PROGRAM, run, scratch_directory, write


class InventoryCase(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = scratch_directory()
        self.settings = [f"--{name}={self.directory}/{name}" for name in ("confdir", "codedir", "vardir")]
        self.settings.append(f"--inventory={self.directory}")

    def put(self, name: str, text: str) -> None:
        write(self.directory / name, text)

    def nodes(self, **texts: str) -> None:
        for name, text in texts.items():
            self.put(f"nodes/{name}.yml", text)

    def classes(self, **texts: str) -> None:
        for name, text in texts.items():
            self.put(f"classes/{name}.yml", text)

    def start(self, command: list[str], status: int = 0) -> subprocess.CompletedProcess[str]:
        return run(command, status, cwd=self.directory, env={**os.environ, "HOME": str(self.directory)})

    def bunraku(self, *words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.start([PROGRAM, *words, *self.settings], status)

    def reclass(self, *words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.start([PROGRAM, "reclass", "-b", ".", *words], status)

    def node(self, name: str, *words: str) -> Any:
        return json.loads(self.reclass("-n", name, "-o", "json", *words).stdout)

    def parameters(self, name: str, *words: str) -> Any:
        found = self.node(name, *words)["parameters"]
        del found["_reclass_"]
        return found

    def refuses(self, name: str, *fragments: str) -> None:
        result = self.bunraku("classify", name, status=1)
        self.assertEqual(result.stdout, "")
        for fragment in fragments:
            self.assertIn(fragment, result.stderr)
