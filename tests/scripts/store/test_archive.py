"""`store import` of the archive that PuppetDB exports."""

import gzip
import json
import subprocess
import unittest
from typing import Any

from rig import PROGRAM, run, scratch_directory, write
from scripts.store import command_cases
from scripts.store.command_cases import archive_of, facts, recorded, report

REPORTS = "puppetdb-bak/reports/"


class Archive(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.directory = scratch_directory()
        self.settings = ["--confdir", self.directory, "--vardir", self.directory]
        self.members = recorded("member")

    def run_us(self, *words: object, status: int = 0, **options: Any) -> "subprocess.CompletedProcess[str]":
        return run([PROGRAM, *words, *self.settings], status, **options)

    def data(self, *words: object) -> Any:
        return json.loads(self.run_us(*words, "--json").stdout)

    def take(self, packed: bytes, status: int = 0) -> "subprocess.CompletedProcess[str]":
        return self.run_us("store", "import", write(self.directory / "export", packed), "--json", status=status)

    def check_answers(self) -> None:
        for query, expected in recorded("answer").items():
            # PuppetDB exports no packages, and the hash of facts covers them.
            if query.startswith(("package_inventory", "factsets")):
                continue
            with self.subTest(query):
                self.assertEqual(command_cases.in_order(json.loads(self.run_us("query", query).stdout)), expected)

    def test_the_store_answers_as_puppetdb_did_and_a_second_import_changes_nothing(self) -> None:
        counts = json.loads(self.take(archive_of(self.members)).stdout)
        self.assertEqual(counts, {"facts": 4, "catalogs": 4, "reports": 6})
        self.check_answers()
        self.assertIn("Skipped 6 reports", self.take(archive_of(self.members)).stderr)
        self.check_answers()

    def test_history_is_in_the_order_of_time_however_it_comes(self) -> None:
        self.run_us("store", "import", "/dev/stdin", input='{"host": "a", "configuration_version": "live"}')
        for minutes in ([20, 50, 10], [40, 5, 30]):
            self.take(archive_of({f"{REPORTS}a-{minute}.json": report("a", minute) for minute in minutes}))
        reports = self.data("reports", "a")
        self.assertEqual([one["configuration_version"] for one in reports], ["live", "50", "40", "30", "20", "10", "5"])
        self.assertEqual(reports[1]["receive_time"], command_cases.at(50))

    def test_several_batches_lose_and_repeat_nothing(self) -> None:
        padding = b" " * (1 << 20)
        members = {f"{REPORTS}{minute}.json": json.dumps(report("a", minute)).encode() + padding for minute in range(9)}
        done = self.take(archive_of(members))
        self.assertEqual((json.loads(done.stdout)["reports"], self.data("store")["reports"], done.stderr), (9, 9, ""))

    def test_retention_starts_with_the_import(self) -> None:
        self.take(archive_of(self.members))
        brief = ["--report_ttl", "10m", "--node_ttl", "10m"]
        self.assertEqual(set(self.data("store", "sweep", *brief).values()), {0})

    def test_a_pipe_and_a_site_that_still_has_its_puppetdb(self) -> None:
        write(self.directory / "puppetdb.conf", "[main]\nserver_urls =\n")
        done = subprocess.run([PROGRAM, "store", "import", "/dev/stdin", *map(str, self.settings)], check=True,
                              input=archive_of(self.members), capture_output=True)
        self.assertIn(b"go on using PuppetDB", done.stderr)
        self.assertEqual(self.data("store")["reports"], 6)

    def test_an_export_that_was_unzipped_or_packed_again(self) -> None:
        again = {name.replace("puppetdb-bak/", "./"): member for name, member in self.members.items()}
        for packed in gzip.decompress(archive_of(self.members)), archive_of({**again, "./facts/._a.json": b"\0\5"}):
            self.setUp()
            self.assertEqual(self.take(packed).stderr, "")
            self.check_answers()

    def test_a_document_is_not_taken_for_an_archive(self) -> None:
        self.take(b'{"name": "a", "values": {"sauce": "m'.rjust(257) + b'ustard"}}')
        self.assertEqual(self.data("nodes", "--fact", "sauce=mustard"), ["a"])

    def test_tags_are_found_whatever_their_case(self) -> None:
        resource = {"type": "File", "title": "/a", "tags": ["Web"]}
        self.take(archive_of({"puppetdb-bak/catalogs/a.json": {
            "certname": "a", "version": "1", "producer_timestamp": command_cases.at(1), "edges": [],
            "resources": [resource]}}))
        self.assertEqual(self.data("query", 'resources[title] { tag = "wEB" }'), [{"title": "/a"}])

    def test_a_node_of_any_name_can_be_cleaned(self) -> None:
        names = ["UP", "../kept"]
        kept = write(self.directory / "kept/1.yaml", "")
        self.take(archive_of({f"puppetdb-bak/facts/{i}.json": facts(name, 1) for i, name in enumerate(names)}))
        self.assertEqual(self.run_us("node", "clean", *names).stderr, "")
        self.assertEqual((self.data("store")["nodes"], kept.exists()), (0, True))

    def test_a_deactivated_node_stays_so(self) -> None:
        self.run_us("store", "import", "/dev/stdin", input='{"name": "a", "values": {}}')
        self.run_us("node", "deactivate", "a")
        self.take(archive_of(self.members))
        self.assertNotIn("a", self.run_us("nodes").stdout.split())

    def test_a_bad_member_is_named_and_stops_no_other(self) -> None:
        done = self.take(archive_of({
            REPORTS + "cut.json": b'{"certname":', REPORTS + "timeless.json": {**report("b", 1), "end_time": None},
            REPORTS + "plan.json": {**report("b", 1), "type": "plan"}, "notes.txt": b"",
            "./puppetdb-bak/facts/zürich.json": facts("zürich", 1)}), status=1)
        for words in ("cut.json", "timeless.json: 'end_time'", "Skipped puppetdb-bak/reports/plan.json",
                      "Skipped notes.txt", "Could not import 2 members"):
            self.assertIn(words, done.stderr)
        self.assertEqual(self.run_us("nodes").stdout, "zürich\n")

    def test_what_is_no_export_is_refused(self) -> None:
        whole = archive_of(self.members)
        retired = {"puppetdb-bak/export-metadata.json": {"command_versions": {"store_report": 4}}}
        huge = {REPORTS + "huge.json": bytes((256 << 20) + 1)}
        for packed, words in [(whole[:len(whole) // 2], "cannot unpack"), (gzip.compress(b"text"), "cannot unpack"),
                              (archive_of({"a.txt": b""}), "no facts, catalogs or reports"),
                              (archive_of(retired), "must be 5 to 8"), (b"", "export is empty"),
                              (archive_of(huge), "huge.json is larger than 256 MiB")]:
            self.assertIn(words, self.take(packed, status=1).stderr)
