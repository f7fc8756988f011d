"""What the tests of diff, why and check share: a control repository and a fleet in a scratch directory."""

import json
import os
import shutil
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path

PROGRAM = os.environ["BUNRAKU"]
PROJECT = Path(__file__).resolve().parents[3]
FLEET = PROJECT / "examples/fleet"


class RepositoryTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.scratch = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.scratch)
        # No environment could have this name.
        self.repo = self.scratch / "control-repo é"
        self.facts = self.scratch / "facts"
        for directory in (self.repo, self.facts, self.scratch / "tmp"):
            directory.mkdir()
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.scratch),
            "TMPDIR": str(self.scratch / "tmp"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "LC_ALL": "C.UTF-8",
            **{name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")},
            **{f"GIT_{who}_{what}": "t@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")},
        }
        self.git("init", "-q", "-b", "production")

    def git(self, *arguments, directory=None):
        return subprocess.check_output(["git", *arguments], cwd=directory or self.repo, env=self.environment, text=True)

    def write(self, files, directory=None):
        for name, content in files.items():
            path = (directory or self.repo) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())

    def commit(self, files=None, directory=None):
        self.write(files or {}, directory)
        self.git("add", "-A", directory=directory)
        self.git("commit", "-q", "-m", "change", directory=directory)

    def edit(self, name, old, new):
        path = self.repo / name
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new))

    def nodes(self, *hosts):
        for number, host in enumerate(hosts):
            facts = {"hostname": host, "fqdn": f"{host}.example.com", "number": number, "os": {"family": "Debian"}}
            (self.facts / f"{host}.example.com.json").write_text(json.dumps(facts))

    def use_example(self, count):
        shutil.copytree(FLEET, self.repo, dirs_exist_ok=True)
        subprocess.run([FLEET / "make-facts", self.facts, str(count)], check=True)
        self.commit()

    def command(self, *arguments, facts=True):
        settings = [f"--{name}dir={self.scratch / name}" for name in ("conf", "code", "var")]
        return [PROGRAM, *map(str, arguments), *settings, *([f"--facts={self.facts}"] if facts else [])]

    def bunraku(self, status, *arguments, facts=True, directory=None):
        """Runs it, checks its status and that it left nothing behind, and gives its output."""
        result = subprocess.run(
            self.command(*arguments, facts=facts),
            cwd=directory or self.repo,
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        self.assertEqual(list((self.scratch / "tmp").iterdir()), [])
        self.assertNotIn("bunraku-preview-", result.stdout + result.stderr)
        self.errors = result.stderr
        return result.stdout

    def data(self, status, *arguments, **options):
        document = json.loads(self.bunraku(status, *arguments, "--json", **options))
        self.assertEqual(document["version"], 1)
        return document


def hosts(entry):
    return [name.split(".")[0] for name in entry["nodes"]]


def files_in(directory):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in directory.rglob("*") if path.is_file()}
