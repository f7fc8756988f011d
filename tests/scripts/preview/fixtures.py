"""What the tests of diff, why and check share: a control repository and a fleet in a scratch directory."""

import json
import shutil
import subprocess
import textwrap
import unittest

from rig import PROGRAM, PROJECT, bare_environment, run, scratch_directory, write

FLEET = PROJECT / "examples/fleet"


class RepositoryTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.scratch = scratch_directory()
        # No environment could have this name.
        self.repo = self.scratch / "control-repo é"
        self.facts = self.scratch / "facts"
        for directory in (self.repo, self.facts, self.scratch / "tmp"):
            directory.mkdir()
        author = {f"GIT_{who}_{what}": "t@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        self.environment = bare_environment(HOME=self.scratch, TMPDIR=self.scratch / "tmp", GIT_CONFIG_NOSYSTEM=1,
                                            LC_ALL="C.UTF-8", **author)
        self.git("init", "-q", "-b", "production")

    def git(self, *arguments, directory=None):
        return subprocess.check_output(["git", *arguments], cwd=directory or self.repo, env=self.environment, text=True)

    def write(self, files, directory=None):
        for name, content in files.items():
            content = content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n")
            write((directory or self.repo) / name, content)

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
        result = run(self.command(*arguments, facts=facts), status, cwd=directory or self.repo, env=self.environment)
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
