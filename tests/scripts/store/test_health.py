"""What failed last night: `nodes --status` and `reports` on real runs, and on the reports of Puppet's own agents."""
# needs: throwaway faketime postgresql

import json
import os
import pwd
import shutil
import unittest
from pathlib import Path

from rig import PROGRAM, PROJECT, run, scratch_directory, write
from rig.servers import new_database, postgresql
from scripts.agent.fixtures import Machine
from scripts.server.fixtures import ServerTest, deploy, make_repository
from scripts.store.failing_runs import CASES, ORDER, RECORDING


def hosts(names):
    return [name.split(".")[0] for name in names]


class Causes(ServerTest):
    def causes(self, site, *words):
        return json.loads(site.run("reports", "--failed", "--json", *words).stdout)["groups"]

    def expect_cause(self, case, groups, nodes):
        _, kind, words, line = CASES[case]
        found = [group for group in groups if group["current_nodes"] and group["kind"] == kind]
        self.assertTrue(found, groups)
        self.assertEqual(sum(group["current_nodes"] for group in found), nodes, found)
        for group in found:
            self.assertIn(words, group["message"])
            self.assertNotRegex(group["message"], "SERVER| on node ")
            self.assertEqual((group["file"], group["line"]), ("manifests/site.pp" if line else None, line))
        return found

    def test_puppets_agents_give_one_cause_each(self):
        site = self.new_site(reports="none").start()
        recorded = json.loads(RECORDING.read_text())
        clients = {report["host"]: site.enrol(report["host"]) for report in recorded[ORDER[0]]}
        for case in ORDER:
            for report in recorded[case]:
                self.expect(clients[report["host"]].report(**report), 200)
            with self.subTest(case):
                self.expect_cause(case, self.causes(site), len(clients))

    def test_a_sites_own_puppetdb_gives_the_same_causes(self):
        """Our server stands in for it, and is sent reports that do not say what was corrective, as it keeps them."""
        site = self.new_site(reports="none", query_http_port=0).start()
        recorded = json.loads(RECORDING.read_text())
        clients = {report["host"]: site.enrol(report["host"]) for report in recorded[ORDER[0]]}
        for case in ORDER:
            for report in recorded[case]:
                self.expect(clients[report["host"]].report(**{**report, "corrective_change": None}), 200)
        home = scratch_directory()
        write(home / "puppetdb.conf", f"[main]\nserver_urls = http://localhost:{site.plain().port}\n")
        elsewhere = [PROGRAM, "reports", "--json", "--confdir", home, "--vardir", home]
        self.assertTrue(self.causes(site))
        self.assertEqual(json.loads(run([*elsewhere, "--failed"]).stdout)["groups"], self.causes(site))
        self.assertIn("does not keep which changes were corrective", run([*elsewhere, "--corrective"], 1).stderr)

    def test_our_agents_failures_are_grouped_and_traced_to_their_commit(self):
        site = self.new_site(reports="none")
        make_repository(site, {"manifests/site.pp": ""})
        site.start()
        machines = [Machine(f"{name}.example.com", server="localhost", serverport=site.port) for name in "ab"]
        before = None
        for case in ORDER:
            deploy(site, {"manifests/site.pp": CASES[case][0]})
            commit = run(["git", "-C", site.path("control"), "rev-parse", "HEAD"]).stdout.strip()
            for machine in machines:
                run(machine.command("agent", "--onetime", "--no-daemonize"), None)
            with self.subTest(case):
                [group] = self.expect_cause(case, self.causes(site), len(machines))
                self.assertEqual((group["began"]["code"], group["began"]["code_before"]), (commit, before))
                self.assertEqual(group["began"]["oldest_kept"], before is None)
            before = commit

    def test_what_a_node_sent_cannot_steer_a_terminal(self):
        site = self.new_site(reports="none").start()
        evil = "\x1b[2J\nNodes  0 still failing"
        event = {"status": "failure", "property": evil, "message": evil}
        status = {"resource_type": evil, "title": evil, "file": evil, "line": 1, "events": [event]}
        answer = site.enrol("a").report(status="failed", configuration_version=evil, resource_statuses=[status])
        self.expect(answer, 200)
        for words in (["--failed"], ["--failed", "--all"], ["--status", "failed"], ["a", "--since", "1h"]):
            self.assertNotRegex(site.run("reports", *words).stdout, "\x1b|(?m:^ {0,4}Nodes  0)")


class Demo(unittest.TestCase):
    """The demo is filled by an ordinary user, who can change nothing else."""

    @classmethod
    def setUpClass(cls):
        home = scratch_directory()
        nobody = pwd.getpwnam("nobody")
        os.chown(home, nobody.pw_uid, nobody.pw_gid)
        for directory in Path(PROGRAM).resolve().parents:
            directory.chmod(directory.stat().st_mode | 0o005)
        run(["/usr/bin/python3", PROJECT / "examples/console/demo", PROGRAM, "--fill", home / "demo", "--nodes", 12,
             "--interval", 4], user=nobody.pw_uid, group=nobody.pw_gid, cwd=home)
        cls.confdir = shutil.copytree(home / "demo/server", home / "copy", symlinks=True)
        postgresql("start")
        cls.stores = [home / "copy/var/store.sqlite3", new_database()]
        run([PROGRAM, "store", "migrate", *cls.stores, "--confdir", cls.confdir])

    def ask(self, *words, status=0):
        """Both databases must give the same JSON."""
        done = [run([PROGRAM, *words, "--confdir", self.confdir, "--store", store], status) for store in self.stores]
        if "--json" in words:
            self.assertEqual(*(without_period(json.loads(one.stdout)) for one in done))
        return done[0].stderr if status else done[1].stdout

    def data(self, *words):
        return json.loads(self.ask(*words, "--json"))

    def names(self, *words):
        return hosts(node["name"] for node in self.data("nodes", *words))

    def test_every_state_is_there(self):
        states = {node["status"] for node in self.data("nodes", "--status")}
        self.assertEqual(states, {"failed", "cached", "silent", "corrected", "changed", "pending", "unreported",
                                  "unchanged"})
        self.assertRegex(self.ask("nodes", "--status", "silent"), r"web0006.* silent .*\(last run: unchanged\)")

    def test_status_takes_states_and_names(self):
        self.assertEqual(self.names("--status", "failed"), ["db0002", "web0003", "web0007"])
        self.assertEqual(self.names("--status", "failed,cached", "db*"), ["db0001", "db0002"])
        self.assertEqual(self.names("--status=cached"), ["db0001"])
        self.assertEqual(self.names("--status", "cache*"), ["cache0001", "cache0002"])
        self.assertEqual(self.names("--status", "failed", "--until", "10h"), ["web0002", "web0003", "web0004"])
        self.assertEqual(hosts(self.data("nodes", "db*", "--not-status", "failed")), ["db0001"])
        self.assertIn("did you mean 'failed'", self.ask("nodes", "--status", "faild", status=1))

    def test_runs_and_stages_take_the_same_selectors(self):
        self.assertRegex(self.ask("run", "--status", "cached", "--mode", "agent", "--transport", "local", "--plan"),
                         r"^(?s:(?!db0002).)*db0001(?s:(?!db0002).)*$")
        plan = write(self.confdir / "plan.yaml", json.dumps({"mode": "agent", "transport": "local", "stages": [
            {"name": "none", "nodes": {"name": "cache*", "status": "failed"}},
            {"name": "some", "nodes": {"name": "db*", "status": "failed", "since": "6h"}}]}))
        self.assertRegex(self.ask("rollout", plan, "--plan"), r"^(?s:(?!db0001|cache0).)*db0002")
        self.assertIn("--since needs a", self.ask("run", "--since", "", "--plan", status=1))

    def test_failures_have_their_causes_and_commits(self):
        groups = self.data("reports", "--failed", "--since", "15h")["groups"]
        log = run(["git", "--git-dir", self.confdir / "code/environments/production/.git", "log", "--format=%H %s"])
        subjects = dict(line.split(" ", 1) for line in log.stdout.splitlines())
        self.assertEqual(
            [(group["resource"], hosts(node["name"] for node in group["nodes"]), group["current_nodes"],
              subjects[group["began"]["code"]].split()[0]) for group in groups],
            [(None, ["db0001", "db0002"], 2, "Allow"),
             ("Package[libnginx-mod-brotli]", ["web0003"], 1, "Compress"),
             ("Package[libnginx-mod-brotli]", ["web0007"], 1, "Compress"),
             ("Service[nrpe]", ["web0002", "web0003", "web0004"], 0, "Give")])
        page = self.ask("reports", "--failed", "--since", "12h", "db*")
        self.assertRegex(page, r"does not compile  site-modules/role/manifests/db.pp:4\n.*expects an Integer")
        self.assertIn("which was new", page)
        self.assertIn("on its cached catalog", self.ask("reports", "db0001.example.com", "--status", "cached"))
        self.assertIn("expects an Integer", self.ask("reports", "--report", groups[0]["example"]["report"]))
        self.assertRegex(self.ask("reports", "--failed", "cache*"), "^No run failed since")

    def test_a_node_s_runs_have_the_states_that_the_fleet_s_have(self):
        for state in ("cached", "corrected", "pending"):
            node = self.data("reports", "--status", state)[0]["certname"]
            self.assertRegex(self.ask("reports", node, "--status", state), rf"^[^\n]*\)  {state} ")

    def test_nothing_to_look_at_is_not_good_news(self):
        self.assertNotIn("No run failed", self.ask("reports", "--failed", "--store", "/nonexistent/store"))
        self.assertNotIn("No run failed", self.ask("reports", "--failed", "nobody*"))
        self.assertIn("did you mean 'db0001.example.com'?", self.ask("reports", "db0001", status=1))

    def test_recurring_and_corrective_changes(self):
        self.assertEqual([group["resource"] for group in self.data("reports", "--recurring")["groups"]],
                         ["Exec[update GeoIP data]"])
        groups = self.data("reports", "--corrective", "--class", "profile::db")["groups"]
        self.assertEqual([(group["resource"], group["runs"]) for group in groups], [("File[/etc/ssh/sshd_config]", 1)])

    def test_runs_are_listed_across_the_fleet(self):
        runs = self.data("reports", "db*", "--status", "failed,cached", "--since", "6h")
        self.assertEqual([(one["certname"][:6], one["state"]) for one in runs],
                         [("db0001", "cached"), ("db0002", "failed")])
        self.assertEqual(len(self.ask("reports", "--limit", "3").splitlines()), 4)
        self.assertIn("a run cannot", self.ask("reports", "--status", "silent", status=1))


def without_period(data):
    return {key: value for key, value in data.items() if key != "since"} if isinstance(data, dict) else data
