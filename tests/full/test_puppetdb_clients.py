"""pypuppetdb, Cumin and Prometheus's service discovery, unchanged, against the server."""
# needs: throwaway puppetboard

import importlib
import json
import os
import subprocess
import sys
import urllib.request
from datetime import datetime

from rig import run, wait_for
from rig.needs import needs
from rig.servers import listens, private_port
from scripts.clients.fixtures import FLEET, GONE, FleetTest, catalog_of

WEB = "web1.example.com"


def names(role=None, family=None):
    return sorted(name for name, node in FLEET.items() if role in (None, node.role) and family in (None, node.family))


class Pypuppetdb(FleetTest):
    """The calls that Puppetboard does not make."""

    def setUp(self):
        sys.path.insert(0, os.environ["PUPPETBOARD"])
        self.db = importlib.import_module("pypuppetdb").connect(
            host="localhost", port=self.site.port, ssl_verify=str(self.authority), ssl_key=str(self.reader.key),
            ssl_cert=str(self.reader.certificate))
        self.addCleanup(self.db.disconnect)

    def test_facts(self):
        self.assertEqual(sorted(fact.node for fact in self.db.facts("role", "db")), names("db"))
        self.assertEqual(self.db.node(WEB).fact("os").value["family"], "Debian")
        [factset] = self.db.factsets(query=f'["=", "certname", "{WEB}"]')
        self.assertIn({"name": "role", "value": "web"}, factset["facts"]["data"])
        contents = self.db.fact_contents(query='["and", ["=", "path", ["os", "family"]], ["=", "value", "RedHat"]]')
        self.assertEqual(sorted(row["certname"] for row in contents), names(family="RedHat"))
        self.assertEqual([row["type"] for row in self.db.fact_paths() if row["path"] == ["processors", "count"]],
                         ["integer"])
        self.assertEqual({row.node: row.facts["role"] for row in self.db.inventory()},
                         {name: node.role for name, node in FLEET.items()})

    def test_resources_and_edges(self):
        self.assertEqual(sorted(resource.node for resource in self.db.resources("nginx::site", "shop")), names("web"))
        self.assertEqual(sorted(resource.node for resource in self.db.resources("file", "/srv/db/")), names("db"))
        self.assertEqual(self.db.node(WEB).resource("service", "ssh").parameters["ensure"], "running")
        self.assertEqual(len(list(self.db.node(WEB).resources())), len(catalog_of(WEB)["resources"]))
        edges = self.db.edges(query=f'["and", ["=", "certname", "{WEB}"], ["=", "relationship", "notifies"]]')
        self.assertEqual([(edge.source, edge.target) for edge in edges], [("Exec[reload]", "Service[ssh]")])
        # As in PuppetDB, this route also has inactive nodes.
        self.assertEqual(sorted(catalog.node for catalog in self.db.catalogs()), sorted([*FLEET, GONE]))

    def test_reports_and_events(self):
        self.assertEqual(sorted(report.status for report in self.db.node(WEB).reports()), ["changed", "failed"])
        latest = '["=", "latest_report?", true]'
        failed = self.db.events(query=f'["and", {latest}, ["=", "status", "failure"]]')
        self.assertEqual(sorted(event.node for event in failed), ["db1.example.com", "db2.example.com"])
        [totals] = self.db.aggregate_event_counts("certname", query=latest)
        self.assertEqual((totals["failures"], totals["successes"], totals["noops"], totals["total"]), (2, 1, 1, 4))

    def test_pql_paging_and_status(self):
        nodes = self.db.pql('nodes { latest_report_status = "failed" order by certname }')
        self.assertEqual([node.name for node in nodes], ["db1.example.com", "db2.example.com"])
        page = self.db.nodes(order_by='[{"field": "certname"}]', limit=2, offset=1, include_total=True)
        self.assertEqual(([node.name for node in page], self.db.total), (names()[1:3], len(FLEET)))
        self.assertEqual(self.db.status()["state"], "running")
        # Its own server_time() raises AttributeError, whatever the answer is.
        self.assertIsNotNone(datetime.fromisoformat(self.db._query("server-time")["server_time"]).tzinfo)


@needs("cumin")
class Cumin(FleetTest):
    def test_selecting_hosts(self):
        config = self.site.write("cumin.yaml", json.dumps({
            "transport": "clustershell", "log_file": str(self.site.path("cumin.log")), "default_backend": "puppetdb",
            "puppetdb": {"host": "localhost", "port": self.site.port, "ssl_verify": str(self.authority),
                         "ssl_client_cert": str(self.reader.certificate), "ssl_client_key": str(self.reader.key)}}))
        expand = "import sys; from ClusterShell.NodeSet import NodeSet; print(*NodeSet(sys.argv[1]))"
        for query, expected in (("*", names()), ("web*", names("web")), ("F:role = db", names("db")),
                                ("F:uptime_days > 20 and not F:role ~ '^w'", names("db")),
                                ("C:Role::Web", names("web")), ("R:User = postgres", names("db")),
                                ("R:Nginx::Site%port = 80", names("web")), ("R:File ~ '^/srv'", names("db"))):
            with self.subTest(query):
                # Without a command it only lists the hosts, and connects to none.
                done = run(["cumin", "--config", config, "--no-colors", query], env=os.environ | {"USER": "tester"})
                [hosts] = [line for line in (done.stdout + done.stderr).splitlines() if "example.com" in line]
                self.assertEqual(sorted(run(["/usr/bin/python3", "-c", expand, hosts]).stdout.split()), expected)


@needs("prometheus")
class Prometheus(FleetTest):
    def test_discovering_targets(self):
        files = {"ca_file": self.authority, "cert_file": self.reader.certificate, "key_file": self.reader.key}
        secure = {"url": f"https://localhost:{self.site.port}", "tls_config": {key: str(files[key]) for key in files}}
        listeners = {"secure": secure, "plain": {"url": f"http://127.0.0.1:{self.site.plain().port}"}}
        # Every target is dropped once it is found, so nothing is scraped.
        config = self.site.write("prometheus.yml", json.dumps({"scrape_configs": [
            {"job_name": job, "relabel_configs": [{"action": "drop"}],
             "puppetdb_sd_configs": [{"query": 'resources { type = "Nginx::Site" }', "include_parameters": True,
                                      "port": 9100, **listener}]} for job, listener in listeners.items()]}))
        port = private_port()
        with self.site.path("prometheus.log").open("wb") as log:
            process = subprocess.Popen(["prometheus", f"--config.file={config}",
                                        f"--web.listen-address=127.0.0.1:{port}",
                                        f"--storage.tsdb.path={self.site.path('tsdb')}"], stdout=log, stderr=log)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)

        def found():
            text = self.site.path("prometheus.log").read_text()
            self.assertNotIn("level=error", text)
            if "ready to receive" not in text or not listens(port):
                return []
            with urllib.request.urlopen(f"http://127.0.0.1:{port}/api/v1/targets") as reply:
                labels = [one["discoveredLabels"] for one in json.load(reply)["data"]["droppedTargets"]]
            return labels if {one["job"] for one in labels} == set(listeners) else []

        targets = wait_for(found, "Prometheus finds targets", 0.2)
        shown = [(one["job"], one["__address__"], one["__meta_puppetdb_parameter_ssl"]) for one in targets]
        self.assertEqual(sorted(shown),
                         [(job, f"{name}:9100", "false") for job in sorted(listeners) for name in names("web")])
