"""After any edit, a preview that compiles only the nodes that the edit can reach equals one that compiles them all."""

import collections
import json
import os
import random

from rig import SEED, run
from scripts.preview.fixtures import RepositoryTest
from scripts.preview.random_site import HOSTS, PINS, ROLES, RandomSite

EDITS = int(os.environ.get("EDITS", "500"))
EDITS_FOR_EACH_SITE = 100


class RandomEdits(RepositoryTest):
    def setUp(self):
        super().setUp()
        for number, host in enumerate(HOSTS):
            facts = {"hostname": host, "role": ROLES[number % len(ROLES)]}
            (self.facts / f"{host}.example.com.json").write_text(json.dumps(facts))
        self.pinned = self.scratch / "pinned"
        self.git("init", "-q", self.pinned)
        for pin in PINS:
            self.commit({"manifests/init.pp": f"class pinned {{ notify {{ 'pinned {pin}': }} }}"}, self.pinned)
            self.git("tag", pin, directory=self.pinned)
        self.tally = collections.Counter()

    def outcome(self, *arguments):
        # One worker for each side, so that each node but the first finds the caches filled.
        jobs = 2 if arguments[0] == "diff" else 1
        result = run(self.command(*arguments, "--json", f"--jobs={jobs}"), None, cwd=self.repo, env=self.environment)
        document = json.loads(result.stdout or "{}")
        return document.pop("compiled_nodes", None), (result.returncode, document or result.stderr)

    def compare(self, command, edit):
        compiled, quick = self.outcome(command)
        _, full = self.outcome(command, "--full")
        self.assertEqual(quick, full, f"{command} after {edit}, with SEED={SEED}")
        if compiled is not None:
            self.tally[command, "compiled"] += compiled
            self.tally[command, "nodes"] += len(HOSTS)
        return quick[0]

    def edit_site(self, rng, count):
        site = RandomSite(self.repo, rng, self.pinned)
        self.commit()
        self.assertEqual(self.data(0, "diff")["failures"], [])
        for _ in range(count):
            edit = site.edit()
            self.tally.update([("kind", edit[0]), ("action", edit[1])])
            status = self.compare("diff", edit)
            self.tally["status", status] += 1
            if rng.random() < 0.25:
                self.compare("check", edit)
            self.git("add", "-A")
            # Now and then a failure stays, to be on both sides.
            if rng.random() < (0.05 if status == 1 and edit[0] in ("manifests", "templates") else 0.6 * (status != 1)):
                self.git("commit", "-q", "--allow-empty", "-m", "edit")
            elif status == 1 or rng.random() < 0.7:
                self.git("reset", "-q", "--hard")

    def test_it_equals_a_full_preview(self):
        rng = random.Random(SEED)
        for done in range(0, EDITS, EDITS_FOR_EACH_SITE):
            if done > 0:
                self.git("rm", "-qrf", ".")
            self.edit_site(rng, min(EDITS_FOR_EACH_SITE, EDITS - done))
        print(sorted(self.tally.items(), key=str))
        for kind in ("manifests", "templates", "files", "data", "hierarchy", "ruby", "Puppetfile", "inventory"):
            self.assertGreater(self.tally["kind", kind], EDITS / 50, kind)
        for action in ("add", "change", "delete", "rename", "link", "break"):
            self.assertGreater(self.tally["action", action], EDITS / 50, action)
        for status in (0, 1, 2):
            self.assertGreater(self.tally["status", status], EDITS / 20, status)
        self.assertLess(self.tally["diff", "compiled"], self.tally["diff", "nodes"] * 0.6)
        self.assertLess(self.tally["check", "compiled"], self.tally["check", "nodes"] * 0.9)
