"""Every page of Puppetboard, unchanged, in Chromium. With SCREENSHOTS set, it saves their pictures there."""
# needs: throwaway chromium puppetboard

import json
import os
import re
import urllib.parse
from collections import Counter
from pathlib import Path

from rig import scratch_directory
from rig.browser import Browser
from rig.servers import start_puppetboard, stop_server
from scripts.clients.fixtures import ERROR, FLEET, GONE, FleetTest, catalog_of, nodes_in

SETTINGS = {"ENABLE_CATALOG": True, "ENABLE_CLASS": True, "UNRESPONSIVE_HOURS": 24, "GRAPH_FACTS": ["role"]}
WEB_FONTS = "fonts.googleapis.com"  # Its style sheet asks for these even in offline mode.
ENVIRONMENTS = ("production", "*")
WEB, DATABASE = "web1.example.com", "db1.example.com"


def references(name):
    return sorted(f"{resource['type']}[{resource['title']}]" for resource in catalog_of(name)["resources"])


def resource_count(environment):
    """That of all environments is a metric, which also counts inactive nodes' resources."""
    return sum(len(references(name)) for name in ([*FLEET, GONE] if environment == "*" else nodes_in(environment)))


def runs_in(environment):
    """With the status that PuppetDB gives each."""
    return [(name, "unchanged" if outcome == "noop" else outcome)
            for name, node in nodes_in(environment).items() for outcome in node.outcomes]


class Pages(FleetTest):
    @classmethod
    def start_puppetboard(cls, **connection):
        log = scratch_directory() / "log"
        process, url = start_puppetboard(Path(os.environ["PUPPETBOARD"]), SETTINGS | connection, log)
        cls.addClassCleanup(stop_server, process)
        return url, log

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.url, cls.log = cls.start_puppetboard(
            PUPPETDB_HOST="localhost", PUPPETDB_PORT=cls.site.port, PUPPETDB_SSL_VERIFY=str(cls.authority),
            PUPPETDB_CERT=str(cls.reader.certificate), PUPPETDB_KEY=str(cls.reader.key))
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)
        cls.browser.call("Network.setBlockedURLs", urls=[f"*{WEB_FONTS}*"])
        cls.browser.resize(1600, 1000)

    def open(self, path):
        """Some pages show an empty table when a query fails, so the logs are read too."""
        logs = {log: log.stat().st_size for log in (self.log, self.site.path("log/access.log"))}
        self.browser.open(self.url + path)
        self.settle()
        complaints, answers = (log.read_bytes()[start:].decode() for log, start in logs.items())
        self.assertEqual([line for line in answers.splitlines() if '" 200 ' not in line], [], complaints)
        self.assertNotRegex(complaints, "Traceback|ERROR")
        self.assertEqual([one for one in self.browser.problems() if not re.search(f"favicon|{WEB_FONTS}", one)], [])
        if "SCREENSHOTS" in os.environ:
            self.browser.screenshot(Path(os.environ["SCREENSHOTS"]) / (re.sub(r"\W", "_", path)[:80] + ".png"))

    def settle(self):
        self.browser.evaluate("window.jQuery && new Promise(ready => $(ready)).then(() => 0)")
        self.browser.wait("!window.jQuery || !$.active")

    def rows(self, table="table"):
        """The text of the cells, with runs of white space as one space."""
        return self.browser.evaluate(f"[...document.querySelectorAll({json.dumps(table + ' > tbody > tr')})].map("
                                     r"row => [...row.cells].map(cell => cell.innerText.replace(/\s+/g, ' ').trim()))")

    def column(self, index, table="table"):
        return sorted(row[index] for row in self.rows(table))

    def chart(self):
        """The total of each series that is drawn."""
        return self.browser.wait("""(chart => chart.data().length && Object.fromEntries(chart.data().map(
            series => [series.id, series.values.reduce((sum, point) => sum + point.value, 0)])))(bb.instance[0])""")

    def test_overview(self):
        for environment in ENVIRONMENTS:
            self.open(f"/{environment}/")
            nodes = nodes_in(environment)
            states = Counter(node.state for node in nodes.values())
            resources = resource_count(environment)
            self.assertEqual([int(text.split()[0]) for text in self.browser.visible("h1")],
                             [states[state] for state in ("failed", "noop", "changed", "unchanged", "unreported")] +
                             [len(nodes), resources, round(resources / len(nodes))])
            self.assertEqual(self.column(1), sorted(name for name, node in nodes.items() if node.state != "unchanged"))
            self.assertEqual(self.chart(), Counter(status for _, status in runs_in(environment)))

    def test_nodes(self):
        # Failures, successes, skips and no-ops.
        counts = {"failed": "1010", "changed": "0300", "unchanged": "0000", "noop": "0001"}
        for environment in ENVIRONMENTS:
            self.open(f"/{environment}/nodes")
            self.assertEqual({row[1]: row[0].lower().split(" none")[0] for row in self.rows()},
                             {name: f"{node.state} {counts.get(node.state, '')}".strip()
                              for name, node in nodes_in(environment).items()})
        for state in ("failed", "changed", "unchanged", "noop", "unreported"):
            self.open(f"/*/nodes?status={state}")
            self.assertEqual(self.column(1), sorted(name for name, node in FLEET.items() if node.state == state))

    def test_a_node(self):
        for environment in ENVIRONMENTS:
            self.open(f"/{environment}/node/{WEB}")
            self.assertEqual([row[1].split()[0] for row in self.rows("#reports_table")], ["CHANGED", "FAILED"])
            facts = dict(self.rows("#facts_table"))
            self.assertEqual((facts["role"], facts["uptime_days"]), ("web", "28"))
            self.assertIn('"family": "Debian"', facts["os"])
            self.assertEqual(self.chart(), {"failed": 1, "changed": 1, "unchanged": 0})

    def test_facts(self):
        for environment in ENVIRONMENTS:
            nodes = nodes_in(environment)
            self.open(f"/{environment}/facts")
            self.assertLessEqual({"kernel", "os", "role", "trusted"}, set(map(str.strip, self.browser.visible("a"))))
            children = self.browser.evaluate(f"$.getJSON('/{environment}/fact/os/children/json')")["children"]
            self.assertEqual(sorted(child["name"] for child in children), ["os.family", "os.name", "os.release"])
            self.open(f"/{environment}/fact/role")
            self.assertEqual(dict(self.rows()), {name: node.role for name, node in nodes.items()})
            self.assertEqual(self.chart(), Counter(node.role for node in nodes.values()))
            self.open(f"/{environment}/fact/role/%22db%22")
            self.assertEqual(self.column(0), sorted(name for name, node in nodes.items() if node.role == "db"))
        self.open("/*/fact/os.family")
        self.assertEqual(dict(self.rows()), {name: node.family for name, node in FLEET.items()})
        self.open("/*/fact/uptime_days/28")
        self.assertEqual(self.column(0), sorted(FLEET))

    def test_reports(self):
        def shown():
            return [(row[2], row[1].split()[0].lower().replace("noop", "unchanged")) for row in self.rows()]

        for environment in ENVIRONMENTS:
            self.open(f"/{environment}/reports")
            self.assertEqual(shown(), runs_in(environment)[::-1])
        table = "$('#reports_table').DataTable()"
        self.browser.evaluate(f"{table}.page.len(3).page(1).draw('page'), 0")
        self.settle()
        self.assertEqual(shown(), runs_in("*")[::-1][3:6])
        self.assertEqual(self.browser.evaluate(f"{table}.page.info().recordsTotal"), len(runs_in("*")))
        self.browser.evaluate(f"{table}.search('db2').draw(), 0")
        self.settle()
        self.assertEqual(shown(), [run for run in runs_in("*")[::-1] if run[0].startswith("db2")])
        self.open(f"/production/reports/{DATABASE}")
        self.assertEqual(shown(), [(DATABASE, "failed"), (DATABASE, "unchanged")])

    def test_failures_and_a_report(self):
        for environment in ENVIRONMENTS:
            self.open(f"/{environment}/failures")
            failed = sorted(name for name, node in nodes_in(environment).items() if node.state == "failed")
            self.assertEqual(self.column(0), failed)
            for row in self.rows():
                self.assertIn(ERROR, row)
            self.open(self.browser.evaluate("document.querySelector('tbody a[href*=\"/report/\"]').pathname"))
            self.assertEqual(self.column(2, "#logs_table"), [ERROR, "Applied catalog"])
            self.assertEqual(sorted(row[:2] for row in self.rows("#events_table")),
                             [["Exec[reload]", "failure"], ["Service[ssh]", "skipped"]])
            self.assertIn(["time", "total", "4.5"], self.rows())

    def test_inventory(self):
        for environment in ENVIRONMENTS:
            self.open(f"/{environment}/inventory")
            self.assertEqual({row[0]: row[2] for row in self.rows()},
                             {name.split(".")[0]: node.family for name, node in nodes_in(environment).items()})

    def test_classes(self):
        for environment in ENVIRONMENTS:
            self.open(f"/{environment}/classes")
            eventful = sorted(name for name, node in nodes_in(environment).items()
                              if node.state in ("failed", "changed", "noop"))
            self.assertEqual({row[0]: row[1] for row in self.rows()}, {"Base": str(len(eventful)), "Role::Web": "1"})
            self.open(f"/{environment}/class_resource/Base")
            self.assertEqual(self.column(0), eventful)

    def test_catalogs(self):
        for environment in ENVIRONMENTS:
            self.open(f"/{environment}/catalogs")
            self.assertEqual(self.column(0), sorted(nodes_in(environment)))
            self.open(f"/{environment}/catalog/{WEB}")
            rows = self.rows("table.catalog")
            self.assertEqual(sorted(row[0] for row in rows if len(row) == 2), references(WEB))
            for edge in (["Class[Base]", "contains", "File[motd]"], ["Package[openssh]", "required-by", "Service[ssh]"],
                         ["Exec[reload]", "notifies", "Service[ssh]"]):
                self.assertIn(edge, rows)
        self.open(f"/*/catalogs/compare/{WEB}")
        self.assertEqual(self.column(0), sorted(FLEET))
        self.open(f"/*/catalogs/compare/{WEB}...{DATABASE}")
        self.assertEqual(sorted(row[0] for row in self.rows("table.catalog") if len(row) == 1),
                         sorted(references(WEB) + references(DATABASE)))

    def test_metrics(self):
        self.open("/*/metrics")
        links = self.browser.evaluate("[...document.querySelectorAll('a[href*=\"/metric/\"]')].map(a => a.pathname)")
        values = {}
        for link in links:
            self.open(link)
            values[urllib.parse.unquote(link).rpartition("name=")[2]] = dict(self.rows()).get("Value")
        self.assertEqual((values["num-nodes"], values["num-resources"]),
                         (str(len(FLEET)), str(resource_count("*"))))

    def test_radiator(self):
        for environment in ENVIRONMENTS:
            self.open(f"/{environment}/radiator")
            nodes = nodes_in(environment)
            shown = self.browser.evaluate("[...document.querySelectorAll('tr[class]')].map("
                                          "row => [row.className.trim(), +row.querySelector('.count').innerText])")
            self.assertEqual(+Counter(dict(shown)), Counter([node.state for node in nodes.values()], total=len(nodes)))

    def submit(self, endpoint, query):
        self.open("/*/query")
        self.browser.type("#query", query)
        self.browser.evaluate(f"$('#endpoints').val('{endpoint}'), $('#rawjson').prop('checked', false), chgAction()")
        self.browser.wait("document.readyState == 'complete' && !!document.getElementById('results_header')")
        self.settle()

    def test_query(self):
        red = sorted(name for name, node in FLEET.items() if node.family == "RedHat")
        self.submit("pql", 'inventory[certname] { facts.os.family = "RedHat" }')
        self.assertEqual(self.column(0), red)
        self.submit("nodes", '["extract", "certname", ["=", ["fact", "role"], "db"]]')
        self.assertEqual(self.column(0), sorted(name for name, node in FLEET.items() if node.role == "db"))
        self.submit("pql", "nodes { certnam = 1 }")
        self.assertRegex(self.browser.evaluate("document.body.innerText"), "(?s)Result.*certname")

    def test_over_the_plain_listener(self):
        self.url, self.log = self.start_puppetboard(PUPPETDB_PORT=self.site.plain().port)
        self.open("/*/nodes")
        self.assertEqual(self.column(1), sorted(FLEET))
