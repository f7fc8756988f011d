"""The console follows a real rollout through its journal."""

# needs: throwaway

import subprocess

from rig import PROGRAM, TIMEOUT, wait_for, write
from scripts.console.fixtures import ConsoleTest, Site, text_of

PLAN = """
transport: local
program: {program}
settings: {{vardir: {home}/node}}
stages:
  - name: first
    nodes: {{add: [a.example.com]}}
  - name: second
    nodes: {{add: [b.example.com]}}
    ready: {{command: 'test -e {home}/go', from: controller, interval: 50ms, timeout: 10m}}
"""


class Rollouts(ConsoleTest):
    def setUp(self):
        self.site = Site()
        self.site.start()
        self.addCleanup(self.site.stop)

    def states(self):
        return [[row[0], row[1], row[3]] for row in self.rows("rollouts")]

    def test_a_rollout_from_start_to_end(self):
        home = self.site.home
        write(self.site.code / "manifests/site.pp", "notify { 'hello': }")
        command = [
            PROGRAM,
            "rollout",
            write(home / "plan.yaml", PLAN.format(program=PROGRAM, home=home)),
            *self.site.settings,
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as rollout:
            self.addCleanup(rollout.kill)
            wait_for(
                lambda: rollout.poll() is not None
                or self.states() == [["plan.yaml", "running", "1 under way, 1 done"]],
                "the second stage",
            )
            wait_for(lambda: "awaits its checks" in self.follow(self.source("rollouts"), "plan.yaml"), "its checks")
            page = self.follow(self.source("rollouts"), "plan.yaml")
            self.assertIn('data-refresh="2"', page)
            self.assertRegex(
                text_of(page), "first ready 1 done second running 1 under way Nodes of second .* b.example.com"
            )
            self.assertRegex(text_of(self.follow(page, "first")), "a.example.com done")
            rollout.kill()
        self.assertEqual(self.states(), [["plan.yaml", "interrupted", "1 under way, 1 done"]])
        self.site.load([{"name": "a.example.com", "values": {}}])
        self.assertRegex(self.text(""), "Unfinished rollouts .* plan.yaml interrupted")
        write(home / "go", "")
        subprocess.run([*command, "--resume"], stdout=subprocess.DEVNULL, check=True, timeout=TIMEOUT)
        self.assertEqual(self.states(), [["plan.yaml", "finished", "2 done"]])

    def test_journals_that_stopped_or_are_damaged(self):
        records = [
            {"is": "node", "stage": 9, "node": "a", "state": "done"},
            {"is": "node", "stage": 1, "node": "c"},
            {"is": "node", "stage": 1, "node": "b", "state": "not_ready"},
            {"is": "repeat", "stage": 1},
        ]
        path = self.site.write_journal("old.yaml-0.journal", {"": ["a", "b"]}, records)
        cut_short = write(path, path.read_text() + '{"is": "rea').read_text()
        write(path.with_name("bad.yaml-0.journal"), "nonsense\n")
        self.assertEqual(
            sorted(self.states()),
            [
                ["bad.yaml", "unreadable", "this is not a rollout's journal, or it is damaged"],
                ["old.yaml", "stopped", "1 failed, 1 waiting"],
            ],
        )
        self.assertEqual(
            [row[:2] for row in self.rows("rollout", journal=path.name)], [["b", "not ready"], ["a", "waiting"]]
        )
        self.assertEqual(path.read_text(), cut_short)
