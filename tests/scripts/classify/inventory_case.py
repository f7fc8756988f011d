"""What the classifier's tests share: a scratch inventory, and the program, which is named by $BUNRAKU."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any


class InventoryCase(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name).resolve()
        self.program = os.environ["BUNRAKU"]
        self.settings = [f"--{name}={self.directory}/{name}" for name in ("confdir", "codedir", "vardir")]
        self.settings.append(f"--inventory={self.directory}")

    def put(self, name: str, text: str) -> None:
        (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
        (self.directory / name).write_bytes(text.encode())

    def nodes(self, **texts: str) -> None:
        for name, text in texts.items():
            self.put(f"nodes/{name}.yml", text)

    def classes(self, **texts: str) -> None:
        for name, text in texts.items():
            self.put(f"classes/{name}.yml", text)

    def start(self, command: list[str], status: int = 0) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(command, cwd=self.directory, env={**os.environ, "HOME": str(self.directory)},
                                capture_output=True, encoding="utf-8", timeout=300, check=False)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def bunraku(self, *words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.start([self.program, *words, *self.settings], status)

    def reclass(self, *words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.start([self.program, "reclass", "-b", ".", *words], status)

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
