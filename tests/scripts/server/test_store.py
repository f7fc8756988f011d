"""A server whose store is locked, and whose clock or whose agents' clocks are wrong, on each database."""
# needs: throwaway

import contextlib
import json
import os
import sqlite3
import subprocess
import time
import urllib.parse
import uuid
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from rig import fake_clock, wait_for
from rig.needs import needs
from rig.servers import postgresql
from scripts.server.fixtures import ServerTest

SHARING = {"manifests/site.pp": """
    notify { own: message => Sensitive('hunter2') }
    if $facts['port'] { @@notify { "port ${facts['port']}": } }
    if $facts['collects'] { Notify <<| |>> }"""}


def printed(site, *words):
    return json.loads(site.run(*words, "--json").stdout)


def stored_fact(site, name):
    return [row["value"] for row in printed(site, "query", f"facts[value] {{ name = '{name}' }}")]


def collected(client):
    return [title for title in client.catalog(facts={"collects": True}).notices if title != "own"]


def set_clock(site, offset):
    site.write("clock.new", offset).rename(site.path("clock"))


def start_with_clock(site, offset):
    set_clock(site, offset)
    with mock.patch.dict(os.environ, fake_clock(FAKETIME_TIMESTAMP_FILE=site.path("clock"), FAKETIME_NO_CACHE=1)):
        site.start()


class OnEitherDatabase:
    def sharing_site(self, **settings):
        site = self.new_site(storeconfigs="true", log_level="info", **self.store_settings(), **settings)
        site.code(SHARING)
        return site

    def test_a_locked_store_holds_up_no_catalog_and_gets_it_later(self):
        # A request that waited for the lock would pass this limit.
        site = self.sharing_site(compile_timeout=30).start()
        web, balancer = site.enrol("web"), site.enrol("balancer")
        self.expect(web.catalog(facts={"port": 1}), 200)
        with self.locked(site), ThreadPoolExecutor(12) as pool:
            reports = [pool.submit(web.report) for _ in range(6)]
            for answer in pool.map(lambda _: web.catalog(facts={"port": 2}), range(24)):
                self.expect(answer, 200)
            self.expect(web.get("node/web"), 200)
            self.expect(web.catalog(facts={"port": 3}), 200)
            for report in reports:
                self.assertIn("Retry-After", self.expect(report.result(), 503).headers)
            site.stop()
            queued = [path.read_text() for path in site.path("var/store_queue").iterdir()]
            self.assertIn("port 3", "".join(queued))
            self.assertNotIn("hunter2", "".join(queued))
        site.start()
        wait_for(lambda: not any(site.path("var/store_queue").iterdir()), "the queue to drain")
        self.assertEqual((collected(balancer), stored_fact(site, "port")), (["port 3"], [3]))
        self.expect(web.report(), 200)

    def test_older_facts_replace_nothing_and_future_ones_block_nothing(self):
        site = self.sharing_site().start()
        node = site.enrol("a")

        def put(document):
            return node.ask("PUT", "/puppet/v3/facts/a?environment=production", document)

        def ask_for_catalog(document):
            form = {"facts_format": "application/json", "facts": urllib.parse.quote(json.dumps(document))}
            return node.ask("POST", "/puppet/v3/catalog/a?environment=production", urllib.parse.urlencode(form),
                            {"Content-Type": "application/x-www-form-urlencoded"})

        for send in put, ask_for_catalog:
            for value, year, kept in ("fast", 2999, "fast"), ("new", "%Y", "new"), ("old", 2020, "new"):
                timestamp = time.strftime(f"{year}-%m-%dT%H:%M:%SZ" if year == "%Y" else f"{year}-01-01", time.gmtime())
                self.expect(send({"name": "a", "values": {"ip": value}, "timestamp": timestamp}), 200)
                self.assertEqual(stored_fact(site, "ip"), [kept])

    def test_silence_expires_a_node_and_sweeps_its_reports(self):
        site = self.sharing_site(node_ttl=2, report_ttl=2).start()
        web = site.enrol("web")
        for _ in range(3):
            self.expect(web.report(), 200)
        wait_for(lambda: "Expired the node web" in site.log, "the node to expire")
        self.assertEqual(printed(site, "nodes"), [])
        wait_for(lambda: len(list(site.path("var/reports").rglob("*.yaml"))) == 1, "the older files to go")
        wait_for(lambda: printed(site, "store")["reports"] == 1, "the older reports to go")

    @needs("faketime")
    def test_a_jump_of_the_clock_deletes_nothing_and_hides_nothing(self):
        site = self.sharing_site().start()
        web, balancer = site.enrol("web"), site.enrol("balancer")
        self.expect(web.catalog(facts={"port": 1}), 200)
        for _ in range(3):
            self.expect(web.report(), 200)
        site.stop()

        start_with_clock(site, "+60d")
        wait_for(lambda: "Swept the store" in site.log, "a sweep")
        set_clock(site, "+90d")
        self.expect(balancer.report(status="unchanged"), 200)
        self.assertEqual(collected(balancer), ["port 1"])
        self.assertEqual(len(list(site.path("var/reports/web").iterdir())), 1)
        self.assertEqual(len(list(site.path("var/reports").rglob("web/*.yaml"))), 3)

        set_clock(site, "+0")
        self.expect(balancer.report(status="failed"), 200)
        self.expect(balancer.catalog(facts={"ip": "new"}), 200)
        self.assertEqual(printed(site, "store", "sweep")["dropped_report_files"], 0)
        self.assertEqual(len(list(site.path("var/reports/web").iterdir())), 3)
        self.assertEqual(printed(site, "store")["reports"], 5)
        self.assertEqual({node["name"]: node["status"] for node in printed(site, "nodes", "--status")},
                         {"balancer": "failed", "web": "unchanged"})
        self.assertEqual(printed(site, "reports", "balancer", "--limit", "1")[0]["status"], "failed")
        self.assertEqual(stored_fact(site, "ip"), ["new"])


class OnSqlite(OnEitherDatabase, ServerTest):
    def store_settings(self):
        return {}

    @contextlib.contextmanager
    def locked(self, site):
        with contextlib.closing(sqlite3.connect(site.path("var/store.sqlite3"), 60, isolation_level=None)) as holder:
            holder.execute("BEGIN IMMEDIATE")
            yield


@needs("postgresql", "pgbouncer")
class OnPostgresql(OnEitherDatabase, ServerTest):
    """The server goes through PgBouncer."""

    @classmethod
    def setUpClass(cls):
        postgresql("start")
        cls.addClassCleanup(postgresql, "stop")
        postgresql("pool", "20")

    def store_settings(self):
        self.url = postgresql("create", "test" + uuid.uuid4().hex)
        return {"store": self.url.replace("127.0.0.1", "127.0.0.1:6432")}

    @contextlib.contextmanager
    def locked(self, _site):
        """As VACUUM FULL would, it keeps readers out too."""
        with subprocess.Popen(["psql", "-qAt", self.url], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              text=True) as holder:
            print("BEGIN; LOCK TABLE nodes; SELECT 'locked';", file=holder.stdin, flush=True)
            self.assertEqual(holder.stdout.readline(), "locked\n")
            yield
