"""PuppetDB's commands, at /pdb/cmd/v1."""
# needs: throwaway

import contextlib
import gzip
import json
import sqlite3
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from rig.needs import needs
from rig.servers import new_database, postgresql
from scripts.query import query_cases, query_fleet
from scripts.server.fixtures import Answer, Client, ServerTest, Site
from scripts.store import command_cases
from scripts.store.command_cases import catalog, edge, facts, report, resource, target, without

WRITER, READER = "compiler.example.com", "dashboard.example.com"


def send(client: Client, name: str, version: int, payload: dict[str, Any], **more: object) -> Answer:
    return client.ask("POST", target(name, version, payload["certname"], **more), payload)


def rows(site: Site, query: str) -> list[Any]:
    return command_cases.in_order(json.loads(site.run("query", query).stdout))


class Commands(ServerTest):
    def start(self, **settings: object) -> tuple[Site, Client]:
        site = self.new_site(command_allowlist=WRITER, query_allowlist=READER, **settings).start()
        return site, site.enrol(WRITER)

    def check_against_puppetdb(self, **settings: object) -> None:
        site, writer = self.start(**settings)
        for command in command_cases.commands():
            self.assertEqual(list(self.expect(send(writer, *command), 200).data), ["uuid"])
        for query, expected in command_cases.recorded("answer").items():
            with self.subTest(query):
                # Unlike PuppetDB, we date a deactivation no earlier than the server's start, so "back" stays inactive.
                self.assertEqual(rows(site, query), [row for row in expected if row["certname"] != "back"])
        now = datetime.now(timezone.utc).isoformat()
        self.expect(send(writer, "replace facts", 5, {**facts("back", 0), "producer_timestamp": now}), 200)
        self.assertEqual(site.run("nodes", "back", "gone").stdout, "back\n")

    def test_they_leave_what_they_leave_in_puppetdb(self) -> None:
        self.check_against_puppetdb()

    @needs("postgresql")
    def test_the_same_on_postgresql_and_a_503_when_it_is_down(self) -> None:
        postgresql("start")
        url = new_database()
        self.check_against_puppetdb(store=url)
        site, writer = self.start(store=url)
        self.expect(send(writer, "replace facts", 5, facts("kept", 1)), 200)
        postgresql("crash")
        self.expect(send(writer, "replace facts", 5, facts("refused", 1)), 503)
        postgresql("start")
        self.assertEqual(rows(site, "nodes[certname] { certname in ['kept', 'refused'] }"), [{"certname": "kept"}])

    def test_the_real_terminus_s_commands_store_what_an_import_of_its_input_stores(self) -> None:
        site, writer = self.start()
        for minute, payload in enumerate(query_cases.read_lines(query_cases.COMMANDS)):
            name, version = ("replace_catalog", 9) if "edges" in payload else ("store_report", 8)
            self.expect(send(writer, name, version, {**payload, "producer_timestamp": command_cases.at(minute)}), 200)
        imported = self.new_site(certname="localhost")
        lines = [json.dumps(document) for document in query_fleet.documents() if "values" not in document]
        imported.run("store", "import", imported.write("fleet.jsonl", "\n".join(lines)))
        for entity in ("nodes", "resources", "edges", "catalogs", "reports", "events"):
            with self.subTest(entity):
                ours, theirs = (query_cases.unordered(query_cases.steady(rows(one, entity + " {}")))
                                for one in (site, imported))
                self.assertTrue(ours)
                self.assertEqual(ours, theirs)

    def test_the_forms_of_a_request(self) -> None:
        site, writer = self.start(server_request_limit=1)
        old_form = {"command": "replace facts", "version": 5, "payload": facts("old", 1)}
        self.expect(writer.ask("POST", "/pdb/cmd/v1?checksum=unchecked", old_form), 200)
        answer = send(writer, "replace facts", 5, facts("waited", 1), secondsToWaitForCompletion=0.5).data
        self.assertEqual(without(answer, "uuid"), {"processed": True, "timed_out": False})

        def send_bytes(body: bytes, encoding: str = "gzip", kind: str = "application/json; charset=utf-8") -> Answer:
            return writer.ask("POST", target("replace_facts", 5, "packed"), body,
                              {"Content-Encoding": encoding, "Content-Type": kind})

        packed = gzip.compress(json.dumps(facts("packed", 1)).encode())
        self.expect(send_bytes(packed), 200)
        for damaged in (packed[:2], packed[:-9], packed[:20] + bytes(8) + packed[28:], packed + packed):
            self.expect(send_bytes(damaged), 400)
        self.expect(send_bytes(gzip.compress(bytes(2 << 20))), 400, "server_request_limit")
        self.expect(send_bytes(packed, "br"), 400)
        self.expect(send_bytes(packed, kind="text/plain"), 415)
        self.expect(writer.ask("GET", "/pdb/cmd/v1"), 405)
        self.assertEqual(site.run("nodes").stdout.split(), ["old", "packed", "waited"])

    def test_a_bad_command_says_why_and_stores_nothing(self) -> None:
        site, writer = self.start()
        good, one = catalog("a", 1), resource("File", "x")
        for name, version, payload, words in [
                ("replace everything", 1, good, "must be one of"), ("replace catalog", 5, good, "6 to 9"),
                ("replace catalog", 10, good, "6 to 9"), ("replace catalog", "nine", good, "an integer"),
                ("replace catalog", 9, without(good, "resources"), "'resources' must be a list"),
                ("replace catalog", 9, {**good, "resources": [one, one], "edges": []}, "File[x] a second time"),
                ("replace catalog", 9, {**good, "edges": [edge(one, "before", one)]}, "'edges[0].source' is File[x]"),
                ("replace catalog", 9, {**good, "resources": [{**one, "tags": [1]}]}, "'resources[0].tags'"),
                ("replace facts", 5, {**facts("a", 1), "producer_timestamp": "today"}, "must be a time"),
                ("replace facts", 5, facts("a", 1, [["zsh", 5]]), "package_inventory"),
                ("replace facts", 5, facts("a\nb", 1), "control characters"),
                ("replace facts", 5, {**facts("a", 1), "values": {"x" * 3000: 1}}, "over 2000 bytes"),
                ("store report", 8, {**report("a", 1), "type": "plan"}, "'plan'"),
                ("store report", 8, {**report("a", 1), "logs": ["x"]}, "'logs[0]' must be an object"),
                ("configure expiration", 1, {"certname": "a", "expire": {}}, "'expire.facts'")]:
            self.expect(send(writer, name, version, payload), 400, words)
        self.expect(writer.ask("POST", target("replace catalog", 9, "b"), good), 400, "different certnames")
        self.expect(send(writer, "replace catalog", 9, good, speed="high"), 400, "speed")
        for body in ("{", "[]", "{}", '{"command": "replace facts", "version": 5}'):
            self.expect(writer.ask("POST", "/pdb/cmd/v1", body), 400)
        self.expect(send(writer, *command_cases.deactivation("unknown", 1)), 200)
        self.assertEqual(json.loads(site.run("store", "--json").stdout)["nodes"], 0)

    def test_writing_is_apart_from_reading(self) -> None:
        site, writer = self.start(query_http_port=0)
        for client in (site.enrol(READER), site.enrol("a"), site.stranger(), site.administrator(), site.plain()):
            self.expect(send(client, "replace facts", 5, facts("a", 1)), 403)
        self.expect(writer.ask("POST", target("replace facts", 5, "a"), facts("a", 1), {"X-Bunraku-Module-Code": "1"}),
                    403)
        self.expect(writer.ask("GET", "/pdb/query/v4/nodes"), 403)
        self.assertIn("not in command_allowlist", site.log)
        closed = self.new_site(query_allowlist="*").start()
        self.expect(send(closed.administrator(), "replace facts", 5, facts("a", 1)), 403)

    def test_a_server_that_uses_a_puppetdb_takes_none(self) -> None:
        site, writer = self.start()
        site.write("conf/puppetdb.conf", f"[main]\nserver_urls = https://localhost:{site.port}\n")
        self.expect(send(writer, "replace facts", 5, facts("a", 1)), 500, "confdir of its own")
        site.stop()
        self.assertIn("confdir of its own", site.run("server", check=False).stderr)

    def test_our_compiler_collects_what_a_command_exports_and_no_secret_is_kept(self) -> None:
        site, writer = self.start(storeconfigs="true")
        site.code({"manifests/site.pp": "Notify <<| |>> if $facts['secret'] { File <<| |>> }"})
        sent = catalog("a", 1)
        sent["resources"] += [
            {**resource("File", "/marked", True, content="hunter2"), "sensitive_parameters": ["content"]},
            resource("File", "/wrapped", True, content=[{"__ptype": "Sensitive", "__pvalue": "hunter2"}])]
        self.expect(send(writer, "replace catalog", 9, sent), 200)
        collector = site.enrol("b")
        self.assertEqual(collector.catalog().data["resources"][-1]["parameters"], {"message": "Grüße"})
        self.expect(collector.catalog(facts={"secret": True}), 500, "Sensitive")
        self.expect(send(writer, "deactivate node", 3, {"certname": "a"}), 200)
        self.assertEqual(collector.catalog().notices, [])
        for file in Path(site.path("var")).glob("store.sqlite3*"):
            self.assertNotIn(b"hunter2", file.read_bytes())

    def test_a_compile_here_keeps_the_edges_that_the_terminus_would_send(self) -> None:
        site = self.new_site(storeconfigs="true").start()
        site.code({"manifests/site.pp": """
            file { 'conf': path => '/etc/conf' }
            @@notify { ['own', 'far']: require => File['/etc/conf/'] }
            Notify <<| title == 'own' |>>"""})
        self.expect(site.enrol("a").catalog(transaction_uuid=command_cases.uuid(1), job_id="7"), 200)
        self.assertEqual(rows(site, "edges[source_title, target_title] { relationship = 'required-by' }"),
                         [{"source_title": "conf", "target_title": "own"}])
        with contextlib.closing(sqlite3.connect(site.path("var/store.sqlite3"))) as store:
            row = store.execute("SELECT facts_producer, catalog_producer, catalog_transaction_uuid, catalog_job_id "
                                "FROM nodes").fetchall()
        self.assertEqual(row, [("puppet.example.com", "puppet.example.com", command_cases.uuid(1), "7")])
