"""The agent as a service: its schedule, its signals and its pid file."""
# needs: throwaway

import os
import signal
from pathlib import Path

from rig import put, wait_for
from scripts.agent.fixtures import SiteTest


class Daemon(SiteTest):
    def setUp(self):
        self.serve()
        self.manifest('exec { "/bin/echo run >>$t/runs": provider => shell }')
        self.pid_file = self.node.root / "run/agent.pid"

    def runs(self):
        return len((self.target / "runs").read_text().split()) if (self.target / "runs").exists() else 0

    def start(self, *flags):
        process = self.node.start("agent", "--no-daemonize", "--verbose", *flags)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def wait_for(self, words, times=1):
        wait_for(lambda: self.node.output().count(words) >= times, f"the log says '{words}'")

    def test_signals(self):
        process = self.start()
        self.wait_for("Applied catalog")
        self.assertEqual(self.pid_file.read_text(), str(process.pid))
        self.said(self.node.run("agent", status=1), "Could not create PID file")
        process.send_signal(signal.SIGUSR1)
        self.wait_for("Applied catalog", 2)
        process.send_signal(signal.SIGHUP)
        self.wait_for("Starting Puppet client", 2)
        self.wait_for("Applied catalog", 3)
        self.assertNotIn("ruby", Path(f"/proc/{process.pid}/maps").read_text())
        process.terminate()
        self.assertEqual((process.wait(), self.runs()), (0, 3))
        self.assertFalse(self.pid_file.exists())

    def test_a_hangup_outlasts_settings_with_which_no_daemon_could_start(self):
        process = self.start()
        self.wait_for("Applied catalog")
        for times, faulty in enumerate(({"runinterval": "soon"}, {"runinterval": 3600, "logdest": "relative"}), 1):
            self.node.configure(**faulty)
            process.send_signal(signal.SIGHUP)
            self.wait_for("Not restarting", times)
        process.send_signal(signal.SIGUSR1)
        self.wait_for("Applied catalog", 2)

    def test_a_hangup_while_it_starts_waits_for_it(self):
        log = self.node.root / "pipe"
        os.mkfifo(log)
        first = self.node.root / "first.log"
        process = self.start("--logdest", first, "--logdest", log, "--logdest", "console")
        wait_for(lambda: first.exists(), "it opens its logs")
        process.send_signal(signal.SIGHUP)
        self.addCleanup(os.close, os.open(log, os.O_RDONLY | os.O_NONBLOCK))
        self.wait_for("Starting Puppet client", 2)

    def test_it_follows_its_settings_and_outlasts_a_mistake_in_them(self):
        self.node.configure(filetimeout=1)
        self.start()
        self.wait_for("Applied catalog")
        self.node.configure(runinterval="soon")
        self.wait_for("Keeping the settings as they were")
        self.node.configure(runinterval=1)
        wait_for(lambda: self.runs() >= 3, "it runs every second")

    def test_splay_puts_off_the_first_run(self):
        process = self.start("--splay", "--splaylimit", "100y")
        self.wait_for("(splay is enabled)")
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.wait(), self.runs()), (0, 0))

    def test_a_stop_lets_the_current_resource_finish(self):
        self.manifest("""exec { "/bin/touch $t/started; until [ -e $t/go ]; do sleep 0.05; done": provider => shell }
                         -> file { "$t/after": content => '' }""")
        family = [self.start().pid]
        wait_for((self.target / "started").exists, "the run is under way")
        for _ in range(2):
            family += map(int, Path(f"/proc/{family[-1]}/task/{family[-1]}/children").read_text().split())
        # A service manager signals every process of the service.
        for member in family:
            os.kill(member, signal.SIGTERM)
        put(self.target / "go", "")
        wait_for(lambda: not self.pid_file.exists(), "the daemon ends")
        self.said(self.node.output(), "executed successfully", "Stopped by a signal")
        self.assertFalse((self.target / "after").exists())
        self.assertEqual(self.node.report()["status"], "failed")

    def test_in_the_background_it_waits_for_a_server_and_reopens_its_log(self):
        self.server.stop()
        log = self.node.root / "output"
        self.assertEqual(self.node.run("agent", "--logdest", log, "--waitforcert", "1"), "")
        pid = int(self.pid_file.read_text())
        self.wait_for("Could not download CA certificate")
        self.server.serve()
        self.wait_for("Applied catalog")
        log.rename(log.with_suffix(".1"))
        os.kill(pid, signal.SIGUSR2)
        wait_for(log.exists, "the log is opened again")
        os.kill(pid, signal.SIGTERM)
        wait_for(lambda: not self.pid_file.exists(), "the daemon ends")
