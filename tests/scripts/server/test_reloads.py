"""SIGHUP never stops the server, whenever it comes and whatever the files say by then."""
# needs: throwaway

import fcntl
import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from rig import children, wait_for
from scripts.server.fixtures import ServerTest

A = "a.example.com"


class Reloads(ServerTest):
    def hang_up(self, site, words):
        seen = site.log.count(words)
        site.process.send_signal(signal.SIGHUP)
        wait_for(lambda: site.log.count(words) > seen or site.process.poll() is not None, words)
        self.assertIsNone(site.process.poll(), site.log)

    def test_while_the_server_starts_and_restarts(self):
        """A start waits for the lock on the CA, and is signalled there."""
        site = self.new_site()
        lock = os.open(site.path("ca"), os.O_RDONLY)
        self.addCleanup(os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_EX)
        with site.path("server.log").open("w") as log:
            site.process = subprocess.Popen(site.command("server"), stdout=log, stderr=log)
        wait_for(lambda: children(site.process.pid), "the start")
        site.process.send_signal(signal.SIGHUP)
        fcntl.flock(lock, fcntl.LOCK_UN)

        def restarted_often():
            site.process.send_signal(signal.SIGHUP)
            return site.log.count("Restarting") >= 5 or site.process.poll() is not None
        wait_for(restarted_often, "five restarts under a stream of signals")
        wait_for(lambda: "Listening on" in site.log or site.process.poll() is not None, "the server")
        self.assertIsNone(site.process.poll(), site.log)
        site.port = int(re.search(r"Listening on \S+:(\d+)", site.log)[1])
        self.expect(site.enrol(A).catalog(), 200)

    def test_settings_with_which_no_server_could_start(self):
        site = self.new_site()
        node = site.start().enrol(A)
        good = dict(site.settings)
        for faulty in ({"user": "absent"}, {"user": "nobody"}, {"access_log": "/proc/absent/log"},
                       {"logdest": "relative"}, {"ciphers": "none"}, {"log_level": "loud"}, {"server_workers": "many"},
                       {"ca": "false", "certname": "other"}):
            site.settings = dict(good)
            site.configure(**faulty)
            self.hang_up(site, "Not restarting")
            self.expect(node.catalog(), 200)

    def test_a_mistake_made_while_the_requests_drain(self):
        site = self.new_site()
        gate = site.path("gate")
        site.code({"manifests/site.pp": f"inline_template('<% sleep 0.01 until File.exist?(\"{gate}\") %>')"})
        node = site.start().enrol(A)
        with ThreadPoolExecutor(1) as pool:
            try:
                held = pool.submit(node.catalog)
                wait_for(lambda: node.metric('bunraku_busy_workers{lane="compile"}') == 1, "the compile")
                self.hang_up(site, "Restarting")
                site.configure(server_workers="many")
                site.process.send_signal(signal.SIGHUP)
            finally:
                gate.touch()
            self.expect(held.result(), 200)
        self.expect(node.catalog(), 200)
        self.assertIn("Not restarting", site.log)
