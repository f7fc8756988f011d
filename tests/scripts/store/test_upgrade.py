"""Stores of version 2, on both databases.

data/store/fleet-2-*.sql are dumps of what the store's code of commit 1383460 wrote when it imported
data/store/fleet.jsonl and deactivated old1.example.com.
"""
# needs: throwaway postgresql

import contextlib
import json
import random
import sqlite3
import subprocess
import unittest
from pathlib import Path
from typing import Any

from rig import PROGRAM, TESTS, run, scratch_directory, wait_for, write
from rig.servers import new_database, postgresql
from scripts.query.query_cases import steady, unordered
from scripts.server.fixtures import Site

DATA = TESTS / "data/store"
DOCUMENTS = DATA / "fleet.jsonl"
AS_IT_IS = ["nodes { node_state = 'any' }", "resources {}", "reports {}", "events {}",
            "facts { name != '_puppet_inventory_1' }", "inventory[certname] { facts.os.family = 'Debian' }"]
UPGRADED = [*AS_IT_IS, "facts {}", "edges {}", "package_inventory {}", "environments {}",
            "catalogs[certname, version, hash, code_id] {}"]


def setUpModule() -> None:
    postgresql("start")


class OnSqlite(unittest.TestCase):
    maxDiff = None
    dump = "fleet-2-sqlite.sql"
    # A trigger that holds up the last step of an upgrade for good.
    stall = ("CREATE TRIGGER stall BEFORE DELETE ON store_version BEGIN SELECT count(*) FROM "
             "(WITH RECURSIVE forever(n) AS (SELECT 1 UNION ALL SELECT n FROM forever) SELECT n FROM forever); END")
    unstall = "DROP TRIGGER stall"
    expected: dict[str, Any] = {}

    def setUp(self) -> None:
        self.directory = scratch_directory()
        self.store = self.new_location()
        self.sql((DATA / self.dump).read_text())
        if not self.expected:
            fresh = self.directory / "fresh"
            self.run_us(fresh, "store", "import", DOCUMENTS)
            self.run_us(fresh, "node", "deactivate", "old1.example.com")
            self.expected.update({query: self.answer(fresh, query) for query in UPGRADED})

    def new_location(self) -> str:
        return str(scratch_directory() / "store.sqlite3")

    def sql(self, script: str) -> None:
        with contextlib.closing(sqlite3.connect(self.store)) as database:
            database.executescript(script)

    def command(self, store: str | Path, *words: object) -> list[str]:
        settings = ["--confdir", self.directory, "--vardir", self.directory, "--certname", "puppet.example.com"]
        return [str(word) for word in (PROGRAM, *words, *settings, "--store", store)]

    def run_us(self, store: str | Path, *words: object, status: int = 0) -> "subprocess.CompletedProcess[str]":
        return run(self.command(store, *words), status)

    def answer(self, store: str | Path, query: str) -> Any:
        return unordered(steady(json.loads(self.run_us(store, "query", query).stdout)))

    def check(self, store: str, version: int) -> None:
        for query in AS_IT_IS if version == 2 else UPGRADED:
            self.assertTrue(self.expected[query], query)
            self.assertEqual(self.answer(store, query), self.expected[query], query)
        self.assertEqual(self.run_us(store, "nodes", "--fact", "owners=ann").stdout, "web1.example.com\n")
        self.assertEqual(json.loads(self.run_us(store, "store", "--json").stdout)["version"], version)

    def start_writer(self, **options: Any) -> "subprocess.Popen[bytes]":
        outdated = '{"name": "db1.example.com", "values": {}, "timestamp": "2001-01-01"}'
        line = write(scratch_directory() / "line.jsonl", outdated)
        return subprocess.Popen(self.command(self.store, "store", "import", line), stdout=subprocess.DEVNULL, **options)

    def test_a_reader_leaves_it_as_it_is(self) -> None:
        self.assertIn("upgrades it", self.run_us(self.store, "query", "edges {}", status=1).stderr)
        self.check(self.store, 2)

    def test_several_writers_upgrade_it_once(self) -> None:
        writers = [self.start_writer(stderr=subprocess.PIPE) for _ in range(4)]
        logs = b"".join(writer.communicate()[1] for writer in writers)
        self.assertEqual([writer.returncode for writer in writers], [0] * 4, logs)
        self.assertEqual(logs.count(b"Upgrading the store"), 1)
        self.check(self.store, 3)

    def test_a_copy_of_either_kind_is_upgraded_and_the_source_is_not(self) -> None:
        for copy in (str(self.directory / "copy"), new_database()):
            self.run_us(copy, "store", "migrate", self.store, copy)
            self.check(copy, 3)
        self.check(self.store, 2)

    def test_an_upgrade_that_is_killed_leaves_no_trace(self) -> None:
        self.sql(self.stall)
        log = self.directory / "log"
        with log.open("wb") as output, self.start_writer(stderr=output) as writer:
            try:
                wait_for(lambda: b"Upgrading the store" in log.read_bytes() and self.has_stalled(writer), "it stalls")
            finally:
                writer.kill()
        self.sql(self.unstall)
        self.check(self.store, 2)
        self.assertEqual(self.start_writer(stderr=subprocess.DEVNULL).wait(), 0)
        self.check(self.store, 3)

    def has_stalled(self, writer: "subprocess.Popen[bytes]") -> bool:
        """By its clock ticks, of which the rest of this upgrade takes a few."""
        return int(Path(f"/proc/{writer.pid}/stat").read_text().split()[13]) > 50

    def test_a_label_that_no_index_could_hold_does_not_stop_it(self) -> None:
        noise = random.Random(1).randbytes(4000).hex()
        self.sql(f"UPDATE reports SET environment = '{noise}', status = '{noise}', cached_catalog_status = '{noise}';"
                 f"UPDATE nodes SET facts_environment = '{noise}', catalog_environment = '{noise}'")
        self.assertEqual(self.start_writer(stderr=subprocess.DEVNULL).wait(), 0)
        self.assertEqual([row["status"][:250] for row in self.answer(self.store, "reports[status] {}")],
                         [noise[:250]] * len(self.expected["reports {}"]))
        report = write(self.directory / "report", json.dumps({"host": "a", "environment": noise}))
        self.assertIn("'environment' is over 1000 bytes",
                      self.run_us(self.store, "store", "import", report, status=1).stderr)

    def test_the_earlier_release_can_then_write_neither_facts_nor_catalogs(self) -> None:
        statements = ["UPDATE factsets SET facts = facts", "UPDATE catalogs SET digest = digest"]
        self.sql(";".join(statements))
        self.assertEqual(self.start_writer(stderr=subprocess.DEVNULL).wait(), 0)
        for statement in statements:
            with self.assertRaisesRegex((sqlite3.Error, AssertionError), "column"):
                self.sql(statement)


class OnPostgresql(OnSqlite):
    dump = "fleet-2-postgresql.sql"
    stall = ("CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1e6); END';"
             "CREATE TRIGGER stall BEFORE DELETE ON store_version EXECUTE FUNCTION stall()")
    unstall = ("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep';"
               "DROP FUNCTION stall CASCADE")

    def new_location(self) -> str:
        return new_database()

    def psql(self, script: str) -> str:
        return run(["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", self.store], input=script).stdout

    def sql(self, script: str) -> None:
        self.psql(script)

    def has_stalled(self, writer: "subprocess.Popen[bytes]") -> bool:
        return bool(self.psql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))

    def test_a_server_s_upgrade_is_not_limited_as_a_compile_is(self) -> None:
        self.sql(self.stall)
        site = Site(store=self.store, compile_timeout=1)
        self.addCleanup(site.close)
        self.addCleanup(self.sql, self.unstall)
        site.start()
        wait_for(lambda: "Cannot share revocations" in site.log, "another lane runs out of time")
        self.assertEqual(site.log.count("Upgrading the store"), 1)
        self.assertNotIn("Cannot register", site.log)
        self.sql("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
        wait_for(lambda: "Cannot register" in site.log, "the lane of upkeep turns out to have been upgrading")
