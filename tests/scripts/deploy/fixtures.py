"""What the deploy tests share: a scratch site with git repositories and a Forge of its own."""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from rig import PROGRAM, TIMEOUT, bare_environment, run, scratch_directory
from scripts.deploy.loopback_forge import Forge, manifest


def write(directory, files):
    """Writes each text, and removes each file whose text is None."""
    for name, text in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink() if text is None else path.write_text(text)


def snapshot(top, skipped=(".git", ".bunraku", ".r10k-deploy.json")):
    """Every path below a directory, with its contents and whether it is executable."""
    found = {}
    for directory, directories, files in os.walk(top):
        directories[:] = [name for name in directories if name not in skipped]
        for path in (Path(directory, name) for name in directories + files if name not in skipped):
            contents = os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes()
            found[str(path.relative_to(top))] = (contents, path.lstat().st_mode & 0o100)
    return found


class SiteTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.top = scratch_directory()
        self.addCleanup(shutil.rmtree, self.top, ignore_errors=True)  # This also ends a script that is paused.
        self.forge = Forge(self)
        self.environments = self.top / "code/environments"
        self.site = self.environments / "production"
        self.site.mkdir(parents=True)
        self.modules = self.site / "modules"
        self.cache = self.top / "var/puppet-module"
        self.variables = bare_environment(HOME=self.top, GIT_CONFIG_NOSYSTEM=1, GIT_ALLOW_PROTOCOL="file")
        write(self.top, {"facts.json": "{}", "conf/puppet.conf": f"[main]\nmodule_repository = {self.forge.url}\n",
                         ".gitconfig": "[user]\nname = A\nemail = a@example.test\n[init]\ndefaultBranch = master\n"})

    def git(self, directory, *arguments):
        return run(["git", "-C", directory, *arguments], env=self.variables).stdout.strip()

    def url(self, name):
        return f"file://{self.top}/git/{name}.git"

    def commit(self, name, files, tag=None, branch=None):
        """Commits to a repository, which is made if need be, and returns the commit."""
        directory = self.top / f"git/{name}.git"
        if not directory.exists():
            self.git(self.top, "init", "--template=", f"--initial-branch={branch or 'master'}", directory)
        elif branch:
            self.git(directory, "switch", *([] if self.git(directory, "branch", "--list", branch) else ["-c"]), branch)
        write(directory, files)
        self.git(directory, "add", "--all")
        self.git(directory, "commit", "--allow-empty", "--message=Change")
        if tag:
            self.git(directory, "tag", "--annotate", "--message=Release", tag)
        return self.git(directory, "rev-parse", "HEAD")

    def module(self, name, message, **where):
        return self.commit(name, {"manifests/init.pp": manifest(name, message)}, **where)

    def mod(self, name, options=""):
        return f"mod '{name}', git: '{self.url(name)}'{options and ', '}{options}\n"

    def puppetfile(self, *lines):
        write(self.site, {"Puppetfile": "\n".join(lines) + "\n"})

    def start(self, *arguments, directory=None, under=()):
        settings = [f"--{name}dir={self.top / name}" for name in ("conf", "code", "var")]
        process = subprocess.Popen([*under, PROGRAM, *arguments, *settings], cwd=directory or self.site,
                                   env=self.variables, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE, text=True, start_new_session=True)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        """Waits for a command, checks its status, and returns its output. `said` gets all that it printed."""
        output, errors = process.communicate(timeout=TIMEOUT)
        self.said = output + errors
        self.assertEqual(process.returncode, status, self.said)
        return output

    def bunraku(self, *arguments, status=0, directory=None):
        return self.finish(self.start(*arguments, directory=directory), status)

    def refused(self, arguments, *words, directory=None):
        """The command must fail with these words, and change nothing."""
        before = snapshot(self.environments)
        self.bunraku(*arguments, status=1, directory=directory)
        self.assert_said(*words)
        self.assertEqual(snapshot(self.environments), before)

    def assert_said(self, *words):
        for each in words:
            self.assertIn(each, self.said)

    def compile_arguments(self, code, *flags):
        return ["compile", "node", f"--facts={self.top}/facts.json", "-e", code, *flags]

    def notices(self, process):
        resources = json.loads(self.finish(process))["resources"]
        return [resource["title"] for resource in resources if resource["type"] == "Notify"]

    def served(self, names, *flags):
        """What the classes of these modules say when they are compiled."""
        return self.notices(self.start(*self.compile_arguments(f"include {names}", *flags), directory=self.top))

    def lock(self):
        return json.loads((self.site / "modules.lock").read_text())["modules"]

    def locked_versions(self):
        return {name: entry["version"] for name, entry in self.lock().items() if "version" in entry}
