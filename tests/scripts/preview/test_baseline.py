"""`check --baseline` and `check --sarif`."""

import json

from scripts.preview.fixtures import RepositoryTest, hosts

SITE = "manifests/site.pp"
DATA = "data/common.yaml"


class FlawedSite(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.nodes("a", "b")
        self.write(
            {
                "hiera.yaml": "version: 5\nhierarchy: [{name: all, path: common.yaml}]\n",
                DATA: "orphan: hunter2\ncode: 01234567\nword: hunter3\n",
                SITE: """
                if $hostname == c { include absent }
                notice(lookup(code))
                if $hostname == a { fail(lookup(word)) }
                """,
            }
        )


class Baseline(FlawedSite):
    def setUp(self):
        super().setUp()
        self.path = self.repo / "baseline.json"
        self.assertIn("baseline.json now accepts 4 findings", self.update())

    def update(self, *flags, **options):
        return self.bunraku(0, "check", "--baseline=baseline.json", "--update-baseline", *flags, **options)

    def new(self, status, *flags, **options):
        report = self.data(status, "check", "--baseline=baseline.json", "--fail-on-warnings", *flags, **options)
        self.stale = [(entry["kind"], entry["file"]) for entry in report["baseline"]["stale"]]
        return [(e["kind"], e["line"], hosts(e)) for e in report["findings"]]

    def test_the_file_is_sorted_and_has_no_values(self):
        text = self.path.read_text()
        entries = json.loads(text)["accepted"]
        self.assertEqual(
            [(e["file"], e["kind"], e["subject"].split()[0], e.get("nodes")) for e in entries],
            [
                (DATA, "unread-key", "orphan", None),
                (DATA, "yaml-scalar", "code", None),
                (SITE, "fail", "code", ["a.example.com"]),
                (SITE, "unknown-class", "absent", None),
            ],
        )
        self.assertEqual(len(text.splitlines()), len(entries) + 5)
        self.assertNotRegex(text, "hunter|1234567|342391")

    def test_findings_stay_accepted_when_lines_move(self):
        self.edit(SITE, "if $hostname == c", "\n\nif $hostname == c")
        self.edit(SITE, "if $hostname == a {", "   if $hostname == a   {")
        self.edit(DATA, "orphan: hunter2", "---\norphan: other")
        self.assertEqual(self.new(0), [])
        self.assertEqual(self.stale, [])
        self.assertIn("nothing new; the baseline accepts 4 findings", self.bunraku(0, "check", "--baseline", self.path))
        before = self.path.read_text()
        self.update()
        self.assertEqual(self.path.read_text(), before)

    def test_a_second_like_finding_is_new(self):
        self.edit(SITE, "notice(", "if $hostname == d { include absent }\nnotice(")
        self.edit(DATA, "word:", "second: 1\nword:")
        self.assertEqual(self.new(1), [("unknown-class", 2, []), ("unread-key", 3, [])])
        self.update()
        self.assertEqual(self.new(0), [])

    def test_an_accepted_error_is_new_on_another_node(self):
        self.nodes("a", "b", "c")
        (self.facts / "d.example.com.json").write_text('{"hostname": "a"}')
        self.assertEqual(self.new(1), [("unknown-class", 1, ["c"]), ("fail", 3, ["d"])])

    def test_stale_entries_are_listed_and_fail_nothing(self):
        self.write({SITE: "notice(lookup(code), lookup(word))"})
        self.assertEqual(self.new(0), [])
        self.assertEqual(self.stale, [("fail", SITE), ("unknown-class", SITE)])
        self.assertIn(f"  {SITE}: unknown-class absent\n", self.bunraku(0, "check", "--baseline=baseline.json"))
        self.assertIn("now accepts 2 findings", self.update())
        self.new(0)
        self.assertEqual(self.stale, [])

    def test_a_partial_check_neither_calls_stale_nor_drops_what_it_cannot_see(self):
        before = self.path.read_text()
        for flags, facts in ((["b.*"], True), ([], False)):
            self.assertEqual((self.new(0, *flags, facts=facts), self.stale), ([], []))
            self.update(*flags, facts=facts)
            self.assertEqual(self.path.read_text(), before)

    def test_an_empty_file_is_filled_and_keeps_its_mode_and_its_link(self):
        before = self.path.read_text()
        target = self.scratch / "kept.json"
        target.touch(0o600)
        self.path.unlink()
        self.path.symlink_to(target)
        self.update()
        self.assertEqual((target.read_text(), target.stat().st_mode & 0o777), (before, 0o600))

    def test_a_check_that_is_cut_short_writes_nothing(self):
        before = self.path.read_text()
        self.write({"Puppetfile": "mod"})
        self.bunraku(1, "check", "--baseline=baseline.json", "--update-baseline")
        self.assertIn("is not written", self.errors)
        self.assertEqual(self.path.read_text(), before)

    def test_a_bad_file_is_refused_and_left_alone(self):
        for text, words in (
            ('{"version": 2, "other": 1}', "only version 1"),
            ('{"version": 1, "accepted": [\n{"knd": "a"}]}', "line: 2"),
            ("<<<<<<< HEAD", "baseline.json"),
        ):
            self.path.write_text(text)
            for flags in ([], ["--update-baseline"]):
                self.bunraku(1, "check", "--baseline=baseline.json", *flags)
                self.assertIn(words, self.errors)
            self.assertEqual(self.path.read_text(), text)
        self.bunraku(1, "check", "--baseline=absent.json")
        self.assertIn("--update-baseline writes it", self.errors)
        self.bunraku(1, "check", "--update-baseline")
        self.assertIn("--baseline FILE", self.errors)


class Sarif(FlawedSite):
    def sarif_run(self, status, *flags, **options):
        log = json.loads(self.bunraku(status, "check", "--sarif", *flags, **options))
        self.assertEqual(log["version"], "2.1.0")
        [run] = log["runs"]
        for result in run["results"]:
            rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
            self.assertEqual(rule["id"], result["ruleId"])
            self.assertTrue(all(rule[part]["text"] for part in ("shortDescription", "fullDescription", "help")))
        return run

    def places(self, run):
        where = [(result, result["locations"][0]["physicalLocation"]) for result in run["results"]]
        return [(r["level"], r["ruleId"], p["artifactLocation"]["uri"], p["region"]["startLine"]) for r, p in where]

    def test_paths_start_at_the_top_of_the_repository(self):
        inner = self.repo / "the code"
        inner.mkdir()
        for name in ("hiera.yaml", "data", "manifests"):
            (self.repo / name).rename(inner / name)
        self.assertEqual(
            self.places(self.sarif_run(1, directory=inner)),
            [
                ("error", "unknown-class", f"the%20code/{SITE}", 1),
                ("error", "fail", f"the%20code/{SITE}", 3),
                ("warning", "unread-key", f"the%20code/{DATA}", 1),
                ("warning", "yaml-scalar", f"the%20code/{DATA}", 2),
            ],
        )

    def test_a_linked_file_is_named_by_its_own_path(self):
        (self.repo / DATA).rename(self.repo / "shared.yaml")
        (self.repo / DATA).symlink_to("../shared.yaml")
        self.assertIn(("warning", "unread-key", "shared.yaml", 1), self.places(self.sarif_run(1)))

    def test_a_finding_outside_the_repository_is_shown_at_the_main_manifest(self):
        self.write({"code/modules/far/manifests/init.pp": "class far {\n  fail('{0} [a](b)')\n}"}, self.scratch)
        self.write({SITE: "include far", DATA: ""})
        run = self.sarif_run(1)
        self.assertEqual(self.places(run), [("error", "fail", SITE, 1)])
        self.assertRegex(run["results"][0]["message"]["text"], r"^\{\{0\}\} \[a\] \(b\)\nat /.*/init.pp:2\non 2 nodes")

    def test_gaps_are_notifications_and_accepted_findings_are_left_out(self):
        self.bunraku(0, "check", "--baseline=b.json", "--update-baseline", facts=False)
        self.edit(SITE, "absent", "other")
        run = self.sarif_run(1, "--baseline=b.json", facts=False)
        self.assertEqual(self.places(run), [("error", "unknown-class", SITE, 1)])
        notifications = run["invocations"][0]["toolExecutionNotifications"]
        self.assertEqual([one["descriptor"]["id"] for one in notifications], ["no-facts", "stale-baseline"])

    def test_fingerprints_outlast_a_move(self):
        before = [result["partialFingerprints"] for result in self.sarif_run(1)["results"]]
        self.edit(SITE, "if $hostname == c", "\nif $hostname == c")
        self.assertEqual([result["partialFingerprints"] for result in self.sarif_run(1)["results"]], before)
        self.assertEqual(len({json.dumps(one) for one in before}), 4)
