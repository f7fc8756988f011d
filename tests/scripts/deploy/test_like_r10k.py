"""The same commands, by r10k and by a link of that name, must give the same trees."""
# needs: throwaway r10k

import json
import shutil
import subprocess

from rig import PROGRAM
from scripts.deploy.fixtures import snapshot, write
from scripts.deploy.test_environments import ControlSite


class LikeR10k(ControlSite):
    def setUp(self):
        super().setUp()
        self.forge.redirects = False  # r10k does not follow them.
        self.tools = {"theirs": shutil.which("r10k"), "ours": self.top / "r10k"}
        self.tools["ours"].symlink_to(PROGRAM)
        self.forge.publish("acme-mail", "2.0.0", extra=[("acme-mail-2.0.0/spec/a_spec.rb", "")])
        write(self.top, {"git/tools.git/run": "#!/bin/sh\n"})
        directory = self.top / "git/tools.git"
        self.git(directory, "init")
        (directory / "run").chmod(0o755)
        (directory / "link").symlink_to("run")
        first = self.commit("tools", {".gitattributes": "spec export-ignore\n", "spec/a_spec.rb": ""}, tag="v1")
        self.commit("tools", {"later": ""})
        # r10k 4 changed its defaults for the ref and for `exclude_spec`, so neither is left to them.
        self.declarations += ("mod 'acme-mail', :latest\nmod 'own', local: true\n"
                              + self.mod("tools", "tag: 'v1', exclude_spec: false")
                              + f"mod 'facts', git: '{self.url('tools')}', commit: '{first}', install_path: 'data', "
                              "exclude_spec: false\n"
                              f"mod 'plain', git: '{self.url('tools')}', default_branch: 'master', "
                              "exclude_spec: true\n")
        self.push({"Puppetfile": self.declarations})

    def run_tool(self, tool, place, line):
        directory = self.top / place
        directory.mkdir(exist_ok=True)
        self.configure({"basedir": str(directory / "environments")}, cachedir=str(self.top / f"cache-{tool}"),
                       deploy={"exclude_spec": False})
        result = subprocess.run([self.tools[tool], *line.split(), f"--config={self.top}/r10k.yaml"], cwd=directory,
                                env=self.variables, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.replace(str(directory), "")

    def state(self, place):
        """The files, where each checkout is, and what each environment's summary says."""
        top = self.top / place
        heads = {str(git.relative_to(top)): (self.git(git.parent, "rev-parse", "HEAD"),
                                             self.git(git.parent, "config", "remote.origin.url"))
                 for git in top.rglob(".git")}
        summaries = {path.parent.name: json.loads(path.read_text()) for path in top.rglob(".r10k-deploy.json")}
        for summary in summaries.values():
            del summary["started_at"], summary["finished_at"]
        return snapshot(top), heads, summaries

    def both(self, line):
        self.assertEqual(*(self.run_tool(tool, tool, line) for tool in self.tools))
        for theirs, ours in zip(self.state("theirs"), self.state("ours")):
            self.assertEqual(theirs, ours)

    def change_everything(self):
        self.forge.publish("acme-clock", "1.1.0")
        self.module("web", "newer", branch="main")
        self.push({"Puppetfile": self.declarations.replace("1.0.0", "1.1.0").replace("mod 'acme-mail', :latest", ""),
                   "data/old/x": None, "manifests/site.pp": ""})
        self.git(self.top / "git/control.git", "branch", "-D", "feature-x")

    def test_environments(self):
        self.both("deploy environment")
        self.both("deploy display")
        self.both("deploy display --fetch --detail --format json")
        self.change_everything()
        self.both("deploy environment --modules")

    def test_puppetfile_install(self):
        declarations = self.declarations.replace(":latest", "type: 'forge', version: '2.0.0', exclude_spec: false")
        for tool in self.tools:
            write(self.top / tool, {"Puppetfile": declarations})
        self.both("puppetfile install")

    def test_each_takes_over_from_the_other(self):
        self.run_tool("theirs", "ours", "deploy environment")
        self.run_tool("ours", "theirs", "deploy environment")
        self.change_everything()
        self.both("deploy environment --modules")
