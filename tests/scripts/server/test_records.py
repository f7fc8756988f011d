"""Reports and their processors, the store, queries, the logs, and servers that hold no CA."""
# needs: throwaway

import contextlib
import json
import re
import shutil
import ssl
import subprocess
import time
import urllib.parse
from pathlib import Path

from rig import PROGRAM, wait_for
from rig.needs import needs
from rig.servers import Handler, postgresql, stand_in
from scripts.server.fixtures import ServerTest, Site, report_of

A, B = "a.example.com", "b.example.com"
SHARING = {"manifests/site.pp": """
    if $facts['exports'] { @@notify { "from ${trusted['certname']}": } }
    if $facts['collects'] { Notify <<| |>> }"""}


def query(client, text):
    return client.ask("GET", "/pdb/query/v4?" + urllib.parse.urlencode({"query": text}))


class Records(ServerTest):
    def test_processors(self):
        posted = []

        class Receiver(Handler):
            def do_POST(self):
                posted.append((self.headers["Content-Type"], self.read_body()))
                self.reply()

        receiver = stand_in(self, Receiver)
        site = self.new_site(reports="store, log, absent, faulty, http, own",
                             reporturl=f"http://127.0.0.1:{receiver.server_port}/")
        site.code({
            "modules/m/lib/puppet/reports/faulty.rb": """Puppet::Reports.register_report(:faulty) do
                def process = status == 'failed' ? exit!(1) : raise('broken on purpose') end""",
            "modules/m/lib/puppet/reports/own.rb": """Puppet::Reports.register_report(:own) do
                def process = File.write("#{Puppet[:vardir]}/own", "#{host} #{status} #{logs.first.message}") end"""})
        node = site.start().enrol(A)
        line = {"level": "notice", "message": "hello", "source": "Puppet", "tags": [],
                "time": "2026-01-01T00:00:00+00:00"}
        answer = node.report(status="changed", logs=[line])
        self.assertEqual(answer.data, ["store", "log", "absent", "faulty", "http", "own"])
        self.assertEqual(site.path("var/own").read_text(), f"{A} changed hello")
        self.assertEqual(posted[0][0], "application/x-yaml")
        self.assertTrue(posted[0][1].startswith(b"--- !ruby/object:Puppet::Transaction::Report\n"))
        for words in (f"//{A}/Puppet: hello", "No report named 'absent'", "broken on purpose"):
            self.assertIn(words, site.log)
        # The report is safe before a processor can crash.
        self.expect(node.report(status="failed"), 200)
        self.assertEqual(len(list(site.path(f"var/reports/{A}").glob("*.yaml"))), 2)
        self.assertEqual(len(json.loads(site.run("reports", A, "--json").stdout)), 2)

    def test_malformed_documents(self):
        node = self.new_site().start().enrol(A)
        for route, body in (("report", "{"), ("report", "[]"), ("report", report_of(A, resource_statuses=7)),
                            ("facts", {"name": A})):
            self.expect(node.ask("PUT", f"/puppet/v3/{route}/{A}?environment=production", body), 400)
        self.expect(node.ask("PUT", f"/puppet/v3/report/{A}?environment=production", "---",
                             {"Content-Type": "text/yaml"}), 415)
        self.expect(node.ask("PUT", f"/puppet/v3/report/{A}?environment=gone", report_of(A)), 200)

    def test_exports_and_queries(self):
        site = self.new_site(storeconfigs="true", query_allowlist=f"console.example.com, {B}")
        site.code(SHARING)
        exporter, collector = site.start().enrol(A), site.enrol(B)
        self.assertEqual(exporter.catalog(facts={"exports": True}).notices, [])
        self.assertEqual(collector.catalog(facts={"collects": True}).notices, [f"from {A}"])
        self.expect(exporter.ask("PUT", f"/puppet/v3/facts/{A}?environment=production",
                                 {"name": A, "values": {"k": 1}}), 200)
        question = f"inventory[certname] {{ facts.k = 1 and trusted.certname = '{A}' }}"
        self.assertEqual(query(collector, question).data, [{"certname": A}])
        self.assertEqual(collector.ask("POST", "/pdb/query/v4", {"query": question}).data, [{"certname": A}])
        self.expect(query(collector, "nonsense"), 400)
        for client in (exporter, site.stranger(), site.administrator()):
            self.expect(query(client, question), 403)

    def test_cleaning_a_node(self):
        site = self.new_site(storeconfigs="true")
        site.code(SHARING)
        exporter, collector = site.start().enrol(A), site.enrol(B)
        self.expect(exporter.catalog(facts={"exports": True}), 200)
        for node in (exporter, collector):
            self.expect(node.report(), 200)
        cached = [site.write(f"var/yaml/{kind}/{A}.yaml", "{}") for kind in ("facts", "node")]
        self.assertEqual(collector.catalog(facts={"collects": True}).notices, [f"from {A}"])

        done = site.run("node", "clean", A.upper(), "absent")
        self.assertEqual(done.stdout.split(), [A.upper(), "absent"])
        self.assertEqual(re.findall(r"nothing to clean for (\S+)", done.stderr), ["absent"])
        self.assertEqual(collector.catalog(facts={"collects": True}).notices, [])
        self.assertEqual([path for path in cached if path.exists()], [])
        self.assertEqual([path.name for path in site.path("var/reports").iterdir()], [B])
        figures = json.loads(site.run("store", "--json").stdout)
        self.assertEqual([figures[name] for name in ("nodes", "catalogs", "reports")], [1, 1, 1])
        with self.assertRaisesRegex(ssl.SSLError, "revoked"):
            exporter.catalog()
        self.expect(site.enrol(A).catalog(), 200)

    def test_cleaning_removes_nothing_but_the_nodes_records(self):
        site = Site()
        self.addCleanup(site.close)
        kept = [site.write(name, "") for name in ("var/kept.yaml", "var/reports/kept.yaml", "var/reports/a/notes.txt")]
        report = site.write("var/reports/a/202401010000.yaml", "")
        site.path("var/reports/link").symlink_to("..")
        done = site.run("node", "clean", "--json", "", ".", "..", "a/..", "link", "a", check=False)
        self.assertEqual((done.returncode, json.loads(done.stdout)), (1, ["a"]))
        self.assertEqual([path for path in (*kept, report) if path.exists()], kept)
        self.assertFalse(site.path("var/store.sqlite3").exists())

    def test_the_sweep_runs(self):
        site = self.new_site(node_ttl=1)
        site.run("facts", "import", site.write(f"facts/{A}.json", json.dumps({"name": A, "values": {}})).parent)
        self.assertIn(A, site.run("nodes").stdout)
        site.start()
        wait_for(lambda: A not in site.run("nodes", check=False).stdout, "the node to expire")

    def test_the_access_log_and_the_metrics(self):
        site = self.new_site().start()
        node = site.enrol(A)
        node.get(f"catalog/{A}", facts_format="application/json",
                 facts=json.dumps({"name": A, "values": {"k": "hunter2"}}))
        site.stranger().ask("GET", "/a%22b", headers={"User-Agent": 'x" 200'})
        log = site.path("log/access.log")
        lines = log.read_text().splitlines()
        self.assertRegex(lines[-2], rf'^127.0.0.1 - {A} \[.+\] "GET /puppet/v3/catalog/{A}'
                                    r'\?environment=production HTTP/1.1" 200 \d+ "-" "-" \d+$')
        self.assertRegex(lines[-1], r'^127.0.0.1 - - \[.+\] "GET /a%22b HTTP/1.1" 403 \d+ "-" "x%22 200" \d+$')
        log.rename(site.path("log/rotated"))
        wait_for(log.exists, "a new log")
        self.assertEqual(node.metric('bunraku_requests_total{route="catalog",status="200"}'), 1)
        self.assertEqual(node.metric('bunraku_request_duration_seconds_bucket{route="catalog",le="+Inf"}'), 1)
        self.assertIn("/metrics", log.read_text())
        for line in node.ask("GET", "/metrics").text.splitlines():
            self.assertTrue(re.fullmatch(r'# (HELP|TYPE) \w+ .+|\w+(\{\w+="[^"]+"(,\w+="[^"]+")*\})? [\d.]+', line),
                            line)

    def test_a_server_without_a_ca_renews_its_certificate(self):
        first = self.new_site(ca_ttl="10d", allow_subject_alt_names="true").start()
        second = Site(ca="false", certname="second.example.com", ca_server="localhost", ca_port=first.port)
        self.addCleanup(second.close)
        second.run("ssl", "submit_request")
        node = first.enrol(A).at(second)
        second.start()

        def days_left():
            with contextlib.closing(node.connect()) as connection:
                return (ssl.cert_time_to_seconds(connection.sock.getpeercert()["notAfter"]) - time.time()) / 86400
        wait_for(lambda: days_left() > 80, "the new certificate to be served")
        self.expect(node.catalog(), 200)

    def test_an_ordinary_user_needs_no_set_up(self):
        site = Site()
        self.addCleanup(site.close)
        shutil.chown(site.root, "nobody")
        site.command = lambda *words: ["setpriv", "--reuid=nobody", "env", f"HOME={site.root}", PROGRAM, *words,
                                       "--bindaddress=127.0.0.1", "--serverport=0", "--keylength=2048"]
        for directory in Path(PROGRAM).parents:  # The build may be in root's home.
            directory.chmod(directory.stat().st_mode | 0o001)
        site.start()
        self.assertTrue(site.path(".puppetlabs/etc/puppet/ssl/ca/ca_crt.pem").exists())

    def test_it_can_run_as_another_user(self):
        site = self.new_site(user="nobody")
        site.code({"manifests/site.pp": "notify { generate('/usr/bin/id', '-un'): }",
                   "modules/m/files/f": "x" * 300000})
        subprocess.run(["chown", "-R", "nobody", site.root], check=True)
        node = site.start().enrol(A)
        self.assertEqual(node.catalog().notices, ["nobody\n"])
        self.assertEqual(len(node.get("file_content/modules/m/f").body), 300000)


@needs("postgresql")
class SeveralServers(ServerTest):
    def test_they_share_revocations_and_outlast_the_database(self):
        postgresql("start")
        self.addCleanup(postgresql, "stop")
        shared = {"store": postgresql("create", "site"), "storeconfigs": "true"}
        first = self.new_site(**shared).start()
        second = Site(ca="false", **shared)
        self.addCleanup(second.close)
        self.assertIn("ssl bootstrap", second.run("server", check=False).stderr)
        shutil.copytree(first.path("ssl"), second.path("ssl"), symlinks=True, dirs_exist_ok=True)
        for site in (first, second):
            site.code(SHARING)
        second.start()
        self.assertFalse(second.path("ca").exists())
        self.expect(second.submit("new.example.com"), 404, "no CA")
        exporter, collector = first.enrol(A), first.enrol(B).at(second)
        self.expect(exporter.catalog(facts={"exports": True}), 200)
        self.assertEqual(collector.catalog(facts={"collects": True}).notices, [f"from {A}"])
        self.expect(collector.report(), 200)

        postgresql("crash")
        self.assertIn("Retry-After", self.expect(collector.report(), 503).headers)
        self.expect(collector.catalog(facts={"collects": True}), 500)
        self.expect(collector.catalog(), 200)
        first.run("ca", "revoke", "--certname", A)
        postgresql("start")
        self.assertEqual(collector.catalog(facts={"collects": True}).notices, [f"from {A}"])
        self.assertEqual(len(json.loads(first.run("reports", B, "--json").stdout)), 1)

        def refused():
            try:
                return exporter.at(second).catalog().status == 403
            except (ssl.SSLError, ConnectionError):
                return True
        wait_for(refused, "the revocation to reach the second server")
        self.expect(collector.catalog(), 200)
        self.assertNotIn("hunter2", first.log + second.log)
