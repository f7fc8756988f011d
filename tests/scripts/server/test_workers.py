"""Workers that are forked from a booted Ruby, and how many of them a server keeps."""
# needs: throwaway

import os
import uuid
from pathlib import Path

from rig import children, run, wait_for
from rig.needs import needs
from rig.servers import postgresql
from scripts.server.fixtures import ServerTest

A = "a.example.com"
RUNS_FACTS = {"manifests/site.pp": "notify { inline_template('<%= eval(@ruby) %>'): }"}
BRANCHES = [f"branch{number}" for number in range(12)]
# What a lane keeps with `server_workers = 1`, whatever the memory.
USUAL = 8


class Workers(ServerTest):
    def start(self, environments, **settings):
        self.site = self.new_site(server_workers=1, **settings)
        for environment in environments:
            self.site.code(RUNS_FACTS, environment)
        self.node = self.site.start().enrol(A)

    def ruby(self, environment, code):
        return self.node.catalog(environment, facts={"ruby": code}).notices[0]

    def test_they_share_neither_state_nor_random_numbers(self):
        self.start(["one", "two"])
        self.assertEqual(self.ruby("one", "$left = 'here'"), "here")
        self.assertEqual(self.ruby("two", "$left.inspect"), "nil")
        self.assertNotEqual(self.ruby("one", "rand(2**64)"), self.ruby("two", "rand(2**64)"))
        self.assertNotIn("Error", self.site.log)

    def test_children_threads_and_timeouts_work(self):
        self.start(["one"])
        self.assertEqual(self.ruby("one", "`sleep 0.1; echo done`.chomp + $?.exitstatus.to_s"), "done0")
        self.assertEqual(self.ruby("one", "Thread.new { system('sleep 0.1') }.value"), "true")
        self.assertEqual(self.ruby("one", "Timeout.timeout(0.1) { loop {} } rescue $!.class"), "Timeout::Error")

    def test_they_follow_the_profile(self):
        self.start(["one"], compat_implementation="openvox")
        self.assertEqual(self.ruby("one", "Puppet.implementation"), "openvox")

    def test_every_thread_is_confined_and_the_fork_server_has_only_one(self):
        self.start(["one"])
        self.ruby("one", "1")
        fork_server, = children(self.site.process.pid)
        self.assertEqual(len(os.listdir(f"/proc/{fork_server}/task")), 1)
        worker, = self.site.workers()
        for thread in Path(f"/proc/{worker}/task").iterdir():
            self.assertIn("NoNewPrivs:\t1", (thread / "status").read_text())

    def starts_in_two_rounds(self, **settings):
        self.start(BRANCHES, **settings)
        for environment in BRANCHES * 2:
            self.assertEqual(self.ruby(environment, "scope.environment.name"), environment)
        return self.node.metric('bunraku_worker_starts_total{lane="compile"}')

    def test_each_environment_keeps_its_worker(self):
        self.assertLess(self.starts_in_two_rounds(server_worker_memory=100000), 2 * len(BRANCHES))
        wait_for(lambda: len(self.site.workers()) == len(BRANCHES), "a worker for each environment")

    def test_without_memory_the_idlest_make_way(self):
        self.assertGreaterEqual(self.starts_in_two_rounds(server_worker_memory=1), 2 * len(BRANCHES))
        wait_for(lambda: len(self.site.workers()) == USUAL, "the others to end")

    @needs("postgresql")
    def test_the_extra_ones_hold_no_connection(self):
        postgresql("start")
        self.addCleanup(postgresql, "stop")
        url = postgresql("create", "test" + uuid.uuid4().hex)
        self.starts_in_two_rounds(server_worker_memory=100000, store=url)

        def answer(query):
            return run(["psql", "-qAt", url, "-c", query]).stdout.strip()

        connections = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
        wait_for(lambda: int(answer(connections)) < USUAL, "the connections to close")
        self.assertEqual(answer("SELECT catalog_environment FROM nodes"), BRANCHES[-1])
