"""The shell of the CI jobs in docs/previews.md, with stand-ins for `gh` and `curl`."""

import os
import re

import yaml

from rig import PROGRAM, PROJECT, run, write
from scripts.preview.fixtures import RepositoryTest

SITE = "manifests/site.pp"
BASE = "if $hostname == a { fail('old fault') }\n"


def documented_job(words):
    blocks = re.findall(r"^```yaml\n(.*?)^```", (PROJECT / "docs/previews.md").read_text(), re.M | re.S)
    [text] = [block for block in blocks if words in block]
    return yaml.safe_load(text)


class Jobs(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.nodes("a", "b", "c")
        self.commit({SITE: BASE, ".gitignore": ".preview-cache\n"})
        self.posted = self.scratch / "posted"
        settings = " ".join(f"--{name}dir={self.scratch / name}" for name in ("conf", "code", "var"))
        programs = {
            "bunraku": f'exec {PROGRAM} "$@" {settings}',
            "gh": f'[ "$1 $2 $3" = "pr comment 7" ] && shift 6 && cp "$1" {self.posted}',
            "curl": f'[ "$3 $6" = "PRIVATE-TOKEN: t api/projects/1/merge_requests/7/notes" ] && '
                    f'cp "${{5#body@}}" {self.posted}',
        }
        for name, body in programs.items():
            write(self.scratch / "bin" / name, f"#!/bin/sh\n{body}\n")
            (self.scratch / "bin" / name).chmod(0o755)

    def shell(self, script, **variables):
        path = f"{self.scratch / 'bin'}:{os.environ['PATH']}"
        return run(["bash", "-ec", script.replace("/srv/facts", str(self.facts))], None, cwd=self.repo,
                   env={**self.environment, "PATH": path, **variables}).returncode

    def check(self, job):
        """`job` gives its exit status."""
        for code, status, words in (("# Nothing.", 0, "No differences on 2 nodes"),
                                    ("notify { 'new': }", 0, "+ Notify[new]"),
                                    ("if $hostname == b { fail('new fault') }", 1, "Stops compiling on 1 node")):
            self.commit({SITE: BASE + code})
            self.assertEqual(job(), status, code)
            self.assertIn(words, self.posted.read_text())

    def test_github(self):
        compare, comment = [step["run"] for step in documented_job("gh pr comment")["jobs"]["preview"]["steps"][2:]]
        variables = {"RUNNER_TEMP": str(self.scratch), "NUMBER": "7"}
        self.check(lambda: max(self.shell(compare, **variables), self.shell(comment, **variables)))

    def test_gitlab(self):
        script = "\n".join(documented_job("merge_request_event")["preview"]["script"])
        self.check(lambda: self.shell(script, CI_MERGE_REQUEST_DIFF_BASE_SHA=self.git("rev-parse", "HEAD^").strip(),
                                      COMMENT_TOKEN="t", CI_API_V4_URL="api", CI_MERGE_REQUEST_PROJECT_ID="1",
                                      CI_MERGE_REQUEST_IID="7"))
