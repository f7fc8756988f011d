"""Our agent and Puppet's, against Debian's puppetserver and our server, on one CA directory. The tests run in order."""
# needs: throwaway puppetserver

import hashlib
import json
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from rig import PROGRAM, output_of, put, wait_for
from rig.servers import listens
from scripts.agent.fixtures import (HOST, SAMPLE_ATTRIBUTES, SAMPLE_MANIFEST, SAMPLE_RESULT, Machine, files_in,
                                    install_sample)

CONFIG = Path("/etc/puppet/puppetserver")
PRODUCTION = Path("/etc/puppet/code/environments/production")
PORT = 8140
PUPPET = "/usr/bin/puppet"


def prepare():
    put(Path("/etc/hosts"), f"127.0.0.1 localhost\n127.0.0.1 {HOST} foo\n")
    put(Path("/etc/puppet/puppet.conf"), f"[main]\nserver = {HOST}\nkeylength = 2048\n[server]\nautosign = true\n")
    code_id = put(Path("/usr/local/bin/code-id"), "#!/bin/sh\nprintf one\n", 0o755)
    content = put(Path("/usr/local/bin/code-content"), f'#!/bin/sh\ncat "{PRODUCTION.parent}/$1/$3"\n', 0o755)
    put(CONFIG / "conf.d/test.conf",
        "product: { check-for-updates: false }\ndropsonde: { enabled: false }\n"
        "jruby-puppet: { max-active-instances: 1, compile-mode: off }\n"
        f'versioned-code: {{ code-id-command: "{code_id}", code-content-command: "{content}" }}\n')
    output_of(["sed", "-i", "/analytics/d", CONFIG / "services.d/bootstrap.cfg"])
    output_of(["sed", "-i", "s/0.0.0.0/127.0.0.1/", CONFIG / "conf.d/webserver.conf"])
    output_of(["install", "-d", "-o", "puppet", "-g", "puppet", "/run/puppetserver"])
    install_sample(PRODUCTION)
    put(PRODUCTION / "manifests/site.pp", "$t = \"/srv/${trusted['hostname']}\"\n" + SAMPLE_MANIFEST)


def start_puppetserver():
    with open("/tmp/puppetserver.log", "ab") as log:
        return subprocess.Popen(
            ["setpriv", "--reuid", "puppet", "--regid", "puppet", "--init-groups", "env", "HOME=/var/lib/puppetserver",
             "java", "-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djruby.lib=/usr/share/jruby/lib",
             "-Djruby.logger.class=com.puppetlabs.jruby_utils.jruby.Slf4jLogger",
             "-jar", "/usr/share/puppetserver/puppetserver.jar", "--config", CONFIG / "conf.d",
             "--bootstrap-config", CONFIG / "services.d"], stdout=log, stderr=log, cwd="/")


def is_running():
    status = ["curl", "-sk", f"https://{HOST}:{PORT}/status/v1/simple"]
    return subprocess.run(status, capture_output=True, check=False).stdout == b"running"


def enrolled(name):
    machine = Machine(f"{name}.example.com", server=HOST, cadir=None, key_type="rsa")
    put(machine.root / "csr_attributes.yaml", SAMPLE_ATTRIBUTES)
    machine.target = Path("/srv") / name
    machine.target.mkdir()
    return machine


class Takeover(unittest.TestCase):
    server = None

    @classmethod
    def setUpClass(cls):
        prepare()
        output_of(["puppetserver", "ca", "setup"])
        cls.ours, cls.theirs, cls.later, cls.doomed = map(enrolled, ["ours", "theirs", "later", "doomed"])

    @classmethod
    def tearDownClass(cls):
        cls.switch_to(None)

    @classmethod
    def switch_to(cls, start):
        if cls.server:
            cls.server.terminate()
            cls.server.wait()
        wait_for(lambda: not listens(PORT), "the port is free")
        cls.server = start and start()
        if start:
            wait_for(lambda: is_running() or cls.server.poll() is not None, "the server is ready", interval=1)
            assert cls.server.poll() is None, Path("/tmp/puppetserver.log").read_text()

    def converges(self, machine, *flags, program=PROGRAM):
        (machine.target / "motd").write_text(f"edited at {time.time()}")
        output = machine.agent(*flags, status=2, program=program)
        self.assertEqual(files_in(machine.target), SAMPLE_RESULT)
        self.assertNotIn("Error", output)
        return output

    def test_1_our_agent_converges_against_puppetserver(self):
        self.switch_to(start_puppetserver)
        output = self.converges(self.ours)
        self.assertNotIn("Warning", output)
        self.ours.agent("--server_list", f"{HOST}:1,{HOST}")
        cached = json.loads((self.ours.var / "client_data/catalog/ours.example.com.json").read_text())
        self.assertTrue(cached["metadata"] and cached["recursive_metadata"])
        self.assertTrue(list(Path("/var/lib/puppetserver").rglob("reports/ours.example.com/*.yaml")))

    def test_2_sources_outside_a_static_catalog_and_the_bucket(self):
        code = ("file { '/srv/tree': source => 'puppet:///modules/sample/tree', recurse => true, recurselimit => 1 }"
                "file { '/srv/odd': source => 'puppet:///modules/sample/a b+c%41.txt', checksum => mtime }")
        code = code.replace("puppet://", f"puppet://{HOST}")
        self.ours.run("apply", "--lastrunfile", "/dev/null", "--detailed-exitcodes", "-e", code, status=2)
        self.ours.run("apply", "--lastrunfile", "/dev/null", "--detailed-exitcodes", "-e", code)
        self.assertEqual(files_in(Path("/srv/tree")), {"top.conf": b"top\n", "skip.bak": b"ignored\n"})
        digest = hashlib.sha256(b"odd name\n").hexdigest()
        self.assertIn(digest, self.ours.run("filebucket", "backup", "/srv/odd"))
        self.assertEqual(self.ours.run("filebucket", "get", digest), "odd name\n")

    def test_3_the_two_agents_share_one_machine(self):
        self.converges(self.theirs, program=PUPPET)
        self.assertNotIn("/File[", self.theirs.agent())
        self.theirs.agent("--use_cached_catalog")
        self.ours.agent("--use_cached_catalog", program=PUPPET)
        self.doomed.run("ssl", "bootstrap")

    def test_4_our_server_takes_over(self):
        self.switch_to(lambda: subprocess.Popen([PROGRAM, "server"]))
        self.converges(self.theirs, program=PUPPET)
        self.converges(self.ours, "--hostcert_renewal_interval", "10y")
        self.converges(self.later)
        output_of([PROGRAM, "ca", "revoke", self.doomed.name])
        self.doomed.agent(status=1)

    def test_5_puppetserver_takes_back(self):
        self.switch_to(start_puppetserver)
        self.converges(self.theirs, program=PUPPET)
        self.converges(self.ours)
        self.converges(self.later)
        self.assertIn("alert", self.doomed.agent(status=1))
        self.converges(enrolled("last"))
        serials = [line.split()[0] for line in (CONFIG / "ca/inventory.txt").read_text().splitlines()]
        self.assertEqual(len(set(serials)), 7)
        self.lists_agree()

    def lists_agree(self):
        ours = json.loads(output_of([PROGRAM, "ca", "list", "--all", "--json"]))
        theirs = json.loads(output_of(["puppetserver", "ca", "list", "--all", "--format", "json"]).splitlines()[-1])
        for state, group in theirs.items():
            self.assertCountEqual(ours[state], group)

    def test_6_puppetserver_adopts_a_ca_that_we_made(self):
        self.switch_to(None)
        for directory in (CONFIG / "ca", Path("/var/lib/puppet/ssl")):
            shutil.rmtree(directory)
        output_of([PROGRAM, "ca", "setup"])
        self.switch_to(start_puppetserver)
        fresh = enrolled("fresh")
        self.converges(fresh)
        output_of(["puppetserver", "ca", "revoke", "--certname", fresh.name])
        self.assertIn(f"Revoked Certificates:\n    {fresh.name}", output_of([PROGRAM, "ca", "list", "--all"]))
        self.lists_agree()
