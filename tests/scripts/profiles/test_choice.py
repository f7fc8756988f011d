"""How a profile is chosen and kept, and that an environment's own reaches the server's workers and the agent."""
# needs: throwaway

import json
import os
import shutil
import signal
import unittest
from pathlib import Path

from rig import PROGRAM, output_of, scratch_directory, wait_for, write
from scripts.agent.fixtures import Machine, SiteTest
from scripts.profiles.fixtures import install

IDENTITY = """notify { ['id', $facts['implementation'], $facts['puppetversion'], $facts['clientversion'],
                        $facts['facterversion'], $facts['aio_agent_version']].join('|'): }"""
PROFILE = """notify { "profile ${settings::compat} ${settings::strict} [${facts['osfamily']}]": }"""
KEPT = "bunraku-profile.json"


def compat_of(machine, *flags):
    return machine.run("config", "print", "compat", *flags).strip()


class Alone(unittest.TestCase):
    def setUp(self):
        self.node = Machine("web1.example.com")

    def test_the_profile_and_the_facts_follow_what_is_installed(self):
        for version, openvox, compat, facts in [
                (None, False, "7", "id||7.23.0|7.23.0|4.3.0|"),
                ("6.28.0", False, "7", "id||7.23.0|7.23.0|4.3.0|6.28.0"),
                ("7.34.0", False, "7", "id||7.34.0|7.34.0|5.1.0|7.34.0"),
                ("8.24.2", True, "8", "id|openvox|8.24.2|8.24.2|5.1.0|8.24.2"),
                ("9.0.0-beta2", True, "9", "id|openvox|9.0.0-beta2|9.0.0-beta2|5.1.0|9.0.0")]:
            with self.subTest(version):
                install(self, version, openvox)
                self.assertEqual(compat_of(self.node), compat)
                self.assertIn(f"Notice: {facts}\n", self.node.run("apply", "-e", IDENTITY))
        self.assertFalse((self.node.root / KEPT).exists())

    def test_another_profile_keeps_the_implementation(self):
        install(self, "7.37.2", openvox=True)
        self.assertIn("id|openvox|8.28.1|8.28.1|5.7.0|7.37.2\n", self.node.run("apply", "--compat=8", "-e", IDENTITY))
        install(self)
        self.assertIn("id||8.10.0|8.10.0|4.10.0|\n", self.node.run("apply", "--compat=8", "-e", IDENTITY))
        self.assertIn("id|openvox|9.0.0|", self.node.run("apply", "--compat=9", "-e", IDENTITY))
        self.node.configure(compat=8, compat_implementation="openvox")
        self.assertIn("id|openvox|8.28.1|", self.node.run("apply", "-e", IDENTITY))

    def test_environment_conf_beats_puppet_conf_and_a_flag_beats_both(self):
        self.node.configure(compat=7)
        environment = self.node.root / "code/environments/production"
        write(environment / "environment.conf", "compat = 8\n")
        write(environment / "hiera.yaml", "version: 5\nhierarchy: [{name: all, path: all.yaml}]\n")
        write(environment / "data/all.yaml", "family: '[%{facts.osfamily}]'\n")
        self.assertIn("profile 8 error []", self.node.run("apply", "-e", PROFILE))
        self.assertIn("profile 7 warning [Debian]", self.node.run("apply", "--compat=7", "-e", PROFILE))
        self.assertIn("[Debian]", self.node.run("lookup", "family", "--compat=7"))
        self.assertNotIn("[Debian]", self.node.run("lookup", "family", status=None))
        write(environment / "environment.conf", "\ncompat = 6\n")
        self.assertRegex(self.node.run("apply", "-e", PROFILE, status=1), r"environment.conf, line: 2")

    def test_a_damaged_or_later_record_is_refused_by_name(self):
        for record in "{", '{"format": 2}', '{"format": 1, "compat": 6, "releases": []}':
            write(self.node.root / KEPT, record)
            self.assertIn(KEPT, self.node.run("apply", "-e", "", status=1))

    def test_another_user_gets_the_machines_record(self):
        for confdir in "/etc/puppet", "/etc/puppetlabs/puppet":
            record = write(Path(confdir, KEPT), '{"format": 1, "compat": 9, "releases": []}')
            self.addCleanup(record.unlink)
        as_nobody = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", PROGRAM]
        variables = os.environ | {"HOME": str(scratch_directory())}
        self.assertEqual(output_of([*as_nobody, "config", "print", "compat", "server"], env=variables),
                         "compat = 9\nserver = \n")
        self.assertIn("set server", output_of([*as_nobody, "ssl", "submit_request", "--key_type=ec",
                                               f"--confdir={self.open_directory()}", "--compat=9"], 1, env=variables))

    def open_directory(self):
        directory = scratch_directory()
        directory.chmod(0o777)
        return directory


class Served(SiteTest):
    def test_removing_puppet_changes_nothing(self):
        install(self, "8.24.2", openvox=True)
        self.serve()
        self.manifest(IDENTITY + """notify { "by ${serverimplementation} ${server_facts['serverversion']}": }""")
        self.said(self.server.output(), "Profile 8, as OpenVox 8.24.2: taken from the installation in")
        expected = "id|openvox|8.24.2|8.24.2|5.1.0|8.24.2\n", "by openvox 8.24.2\n", "Profile 8, as OpenVox 8.24.2"
        self.said(self.node.agent(status=2), *expected)

        install(self)
        self.server.stop()
        self.server.serve()
        self.said(self.server.output(), f"Profile 8, as OpenVox 8.24.2: kept in {self.server.root / KEPT}")
        self.said(self.node.agent(status=2), *expected)
        self.assertEqual(self.node.report()["puppet_version"], "8.24.2")
        self.assertEqual(compat_of(self.node), "8")

    def test_removing_puppet_changes_nothing_for_a_running_daemon(self):
        install(self, "8.24.2", openvox=True)
        self.serve()
        self.manifest(IDENTITY, "next")
        self.server.put("environment.conf", "compat = 8\n", "next")
        daemon = self.node.start("agent", "--no-daemonize", "--verbose", "--environment=next")
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.kill)
        wait_for(lambda: "Applied catalog" in self.node.output(), "the first run")
        shutil.rmtree(Path(os.environ["BUNRAKU_INSTALLED_PUPPET"]).parents[2])
        daemon.send_signal(signal.SIGUSR1)
        wait_for(lambda: self.node.output().count("Applied catalog") == 2, "the second run")
        self.assertEqual(self.node.output().count("Notice: id|openvox|8.24.2|8.24.2|5.1.0|8.24.2\n"), 2)

    def test_an_upgrade_is_followed_within_a_major_version_only(self):
        install(self, "8.10.0")
        self.serve()
        self.manifest(IDENTITY)
        self.node.agent(status=2)
        install(self, "8.25.0", openvox=True)
        self.said(self.node.agent(status=2), "id|openvox|8.25.0|8.25.0|5.1.0|8.25.0\n")
        install(self, "9.1.0", openvox=True, facter="6.1.0")
        self.said(self.node.agent(status=2), "id|openvox|8.25.0|8.25.0|5.1.0|9.1.0\n",
                  "Warning: OpenVox 9.1.0 is installed, but the profile stays 8")
        self.assertEqual(compat_of(self.node), "8")
        self.node.configure(compat=9)
        install(self)
        self.said(self.node.agent(status=2), "id|openvox|9.1.0|9.1.0|6.1.0|9.1.0\n")

    def test_a_flag_is_not_kept(self):
        self.serve()
        self.node.agent("--compat=8")
        self.assertEqual(json.loads((self.node.root / KEPT).read_text()), {"format": 1, "compat": 7, "releases": []})

    def test_each_environment_has_its_profile_on_the_server_and_the_agent(self):
        self.serve()
        late = """file { "${t}/first": content => 'made' }
                  -> notify { 'late': message => Deferred('file', ["${t}/first"]) }"""
        for environment, compat in ("old", 7), ("new", 8):
            self.manifest(PROFILE + late, environment)
            self.server.put("environment.conf", f"compat = {compat}\n", environment)
        self.said(self.node.agent("--environment=new", status=2), "profile 8 error []", "Notice: made")
        (self.target / "first").unlink()
        self.said(self.node.cautious_agent("--environment=new", "--use_cached_catalog", status=2),
                  "Notice: made")
        self.node.configure(include_legacy_facts="true")
        self.said(self.node.agent("--environment=new", status=2), "profile 8 error [Debian]")
        self.node.configure(include_legacy_facts=None, compat=8)
        self.said(self.node.agent("--environment=old", status=2), "profile 7 warning [Debian]")

    def test_a_masterless_node_follows_its_controller(self):
        install(self, "8.10.0")
        controller = Machine("here.example.com")
        write(controller.root / "code/environments/production/manifests/site.pp", PROFILE)
        command = "run", "--add", "here.example.com", "--transport=local"
        self.said(controller.run(*command), "profile 8 error []")
        write(controller.root / "code/environments/production/environment.conf", "compat = 7\n")
        self.said(controller.run(*command), "profile 7 warning [Debian]")
