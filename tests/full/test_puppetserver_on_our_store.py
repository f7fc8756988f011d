"""Debian's puppetserver, with PuppetDB's own termini, uses our server in place of PuppetDB. The tests run in order."""
# needs: throwaway puppetserver puppetdb-termini

import json
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import Any

from full import test_puppetserver as real
from rig import PROGRAM, output_of, put, run, wait_for
from rig.servers import start_server, stop_server
from scripts.agent.fixtures import HOST, Machine

OURS = Path("/etc/bunraku-store")
SITE = """
file { "/srv/${trusted['hostname']}/": ensure => directory }
@@notify { "from ${trusted['hostname']}":
  message => Sensitive('hunter2'), require => File["/srv/${trusted['hostname']}"],
}
notify { 'second': subscribe => File["/srv/${trusted['hostname']}"] }
if $trusted['hostname'] == 'two' {
  Notify <<| |>>
  $known = puppetdb_query('inventory[certname] { trusted.authenticated = "remote" order by certname }')
  notify { "known: ${known.map |$row| { $row['certname'] }.join(' ')}": }
}
"""


def ours(*words: str) -> list[str]:
    return [PROGRAM, *words, "--confdir", str(OURS)]


def query(text: str) -> Any:
    return json.loads(run(ours("query", text)).stdout)


def prepare() -> None:
    """As docs/replacing-puppetdb.md has it."""
    real.prepare()
    output_of(["sed", "-i", "/versioned-code/d", real.CONFIG / "conf.d/test.conf"])
    put(real.PRODUCTION / "manifests/site.pp", SITE)
    output_of(["puppetserver", "ca", "setup"])
    ssl = output_of([real.PUPPET, "config", "print", "ssldir"]).strip()
    shutil.copytree(ssl, OURS / "ssl")
    put(OURS / "puppet.conf",
        f"[main]\ncertname = {HOST}\nssldir = {OURS}/ssl\nvardir = /var/lib/bunraku-store\nca = false\n"
        f"serverport = 8081\nbindaddress = 127.0.0.1\nca_server = {HOST}\nca_port = {real.PORT}\n"
        f"command_allowlist = {HOST}\nquery_allowlist = {HOST}\n")
    with open("/etc/puppet/puppet.conf", "a") as settings:
        settings.write("storeconfigs = true\nstoreconfigs_backend = puppetdb\nreports = puppetdb\n")
    put(Path("/etc/puppet/puppetdb.conf"), f"[main]\nserver_urls = https://{HOST}:8081\n")
    put(Path("/etc/puppet/routes.yaml"), "server: { facts: { terminus: puppetdb, cache: json } }\n")


class Termini(unittest.TestCase):
    maxDiff = None
    one: Machine
    two: Machine

    @classmethod
    def setUpClass(cls) -> None:
        prepare()
        puppetserver: "subprocess.Popen[bytes]" = real.start_puppetserver()
        cls.addClassCleanup(stop_server, puppetserver)
        store, _ = start_server(ours("server"), Path("/tmp/store.log"))
        cls.addClassCleanup(stop_server, store)
        wait_for(lambda: real.is_running() or puppetserver.poll() is not None, "puppetserver is ready", interval=1)
        cls.one, cls.two = (Machine(f"{name}.example.com", server=HOST, cadir=None, key_type="rsa")
                            for name in ("one", "two"))

    def test_1_facts_catalog_and_report_arrive(self) -> None:
        self.one.agent(status=2)
        node, = query("nodes {}")
        self.assertEqual((node["certname"], node["latest_report_status"]), ("one.example.com", "changed"))
        self.assertEqual(query("inventory[facts.kernel, trusted.authenticated] {}"),
                         [{"facts.kernel": "Linux", "trusted.authenticated": "remote"}])
        self.assertEqual(query("edges[source_title, relationship, target_title] { relationship != 'contains' }"),
                         [{"source_title": "/srv/one/", "relationship": "subscription-of", "target_title": "second"}])
        self.assertEqual(query("catalogs[transaction_uuid, producer] {}"),
                         query("reports[transaction_uuid, producer] {}"))
        self.assertNotIn("hunter2", json.dumps(query("resources {}")))

    def test_2_another_node_collects_and_queries(self) -> None:
        # The export requires a file of the node that exports it.
        with open(real.PRODUCTION / "manifests/site.pp", "a") as site:
            site.write("if $trusted['hostname'] == 'two' { file { '/srv/one': } }\n")
        output = self.two.agent(status=2)
        for words in ("from one", "known: one.example.com two.example.com"):
            self.assertIn(words, output)

    def test_3_our_compiler_collects_the_same_exports(self) -> None:
        code = put(Path("/tmp/collect.pp"), "file { ['/srv/one', '/srv/two']: } Notify <<| |>>")
        facts = put(Path("/tmp/facts.json"), "{}")
        catalog = run(ours("compile", "three", "--storeconfigs", "--manifest", str(code), "--facts", str(facts))).stdout
        self.assertEqual([one["title"] for one in json.loads(catalog)["resources"] if one["type"] == "Notify"],
                         ["from one", "from two"])

    def test_4_puppet_node_deactivate(self) -> None:
        output_of([real.PUPPET, "node", "deactivate", "one.example.com"])
        self.assertIn("Deactivated at", output_of([real.PUPPET, "node", "status", "one.example.com"]))
        self.assertNotIn("from one", self.two.agent(status=2))
        self.one.agent(status=2)
        self.assertIn("from one", self.two.agent(status=2))
