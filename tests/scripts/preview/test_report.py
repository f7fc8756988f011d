"""How `diff` lays a change before its reviewer: the summary, what is shown as one, and what a comment leaves out."""

import json
import re

from scripts.preview.fixtures import RepositoryTest, hosts

SITE = "manifests/site.pp"


class ReportTest(RepositoryTest):
    def fleet(self, count):
        for number in range(1, count + 1):
            facts = {"n": number, "ip": f"10.0.{number // 200}.{number % 200}", "key": f"key{number * 7919}",
                     "site": ("ams", "fra", "lon", "nyc")[number % 4]}
            (self.facts / f"n{number:04}.example.com.json").write_text(json.dumps(facts))

    def change(self, old, new):
        self.commit({SITE: "# Before.\n" + old})
        self.write({SITE: new})

    def groups(self, status=2, field="resources"):
        """For each change as a reviewer sees it, the numbers of its nodes."""
        found = {}
        for entry in self.data(status, "diff")[field]:
            found.setdefault(entry["group"], set()).update(int(host[1:]) for host in hosts(entry))
        return [sorted(found[group]) for group in sorted(found)]


class Summary(ReportTest):
    SITE = """
        if $n == 1 { fail('old fault') }
        if $n == 2 and V == 2 { fail('new fault') }
        notify { ['a', 'b']: message => V }
        if $n == 3 and V == 2 { Notify[a] -> Notify[b] -> Notify[a] }
        if V == 1 { package { 'unmanaged': } }
        package { 'purged': ensure => if V == 1 { present } else { purged } }
        file { '/c': content => 'V' } ~> service { 'web': }
        """

    def setUp(self):
        super().setUp()
        self.fleet(5)
        self.change(self.SITE.replace("V", "1"), self.SITE.replace("V", "2"))

    def test_every_format_opens_with_it(self):
        expected = [
            "Stops compiling on 1 node: new fault (manifests/site.pp:2)",
            "Restarts on 3 nodes: Service[web]",
            "Made absent on 3 nodes: Package[purged]",
            "Removed on 3 nodes: Package[unmanaged]",
            "New cycle on 1 node: Notify[a] => Notify[b] => Notify[a]",
            "5 nodes: 3 changed, 0 unchanged, 2 failed. Compiled 5 of 5 nodes.",
            "Distinct changes to resources: 0 added, 2 removed, 3 changed.",
            "1 node fails on both sides, with 1 error: n0001.example.com",
        ]
        text = self.bunraku(1, "diff").split("\n\n")[0].split("\n")[1:]
        self.assertEqual([line.lstrip(" !~-") for line in text], expected)
        markdown = self.bunraku(1, "diff", "--markdown").split("\n\n")[2].split("\n")
        self.assertEqual([re.sub(r"^- |[*`]", "", line) for line in markdown], expected)
        page = self.bunraku(1, "diff", "--html").split("<body>")[1].split("</ul>")[0]
        self.assertEqual([re.sub("<.*?>", "", item).replace("&gt;", ">") for item in re.findall("<li.*", page)],
                         expected)

    def test_json_opens_with_it(self):
        report = self.data(1, "diff")
        self.assertEqual(list(report)[:2], ["version", "summary"])
        summary = list(report["summary"].items())
        self.assertEqual(
            [(name, [(item.get("resource"), item["count"]) for item in items]) for name, items in summary[:4]],
            [("stop_compiling", [(None, 1)]), ("restarts", [("Service[web]", 3)]),
             ("removals", [("Package[purged]", 3), ("Package[unmanaged]", 3)]), ("cycles", [(None, 1)])],
        )
        self.assertEqual(summary[4:], [("changed", 3), ("unchanged", 0), ("failed", 2), ("fail_on_both_sides", 1)])
        self.assertEqual(report["summary"]["restarts"][0]["group"], report["restarts"][0]["group"])
        self.assertEqual(report["compiled_nodes"], 5)

    def test_old_failures_are_one_line_unless_all_is_asked_for_or_no_node_compiles(self):
        self.assertEqual(self.bunraku(1, "diff").count("n0001"), 1)
        for flag in ("--all", "--html", "--node=n0001*"):
            self.assertIn("Nodes that fail on both sides", self.bunraku(1, "diff", flag))

    def test_it_stays_short(self):
        self.change("Integer[1, 40].each |$i| { package { \"p${i}\": } }", "")
        summary = self.bunraku(2, "diff").split("\n\n")[0].split("\n")
        self.assertEqual((len(summary), summary[6]), (9, "  - Removed on 5 nodes: 35 more resources"))


class Variants(ReportTest):
    ALL = list(range(1, 21))

    def setUp(self):
        super().setUp()
        self.fleet(20)

    def but(self, *numbers):
        return [number for number in self.ALL if number not in numbers]

    def test_own_values_and_titles_are_one_change_and_nothing_is_lost(self):
        self.change("", 'host { "at-${ip}": comment => "${key} in ${site}" }')
        self.assertEqual(self.groups(), [self.ALL])
        output = self.bunraku(2, "diff")
        self.assertEqual(output.count("+ Host["), 1)
        self.assertIn('on n0002.example.com: Host[at-10.0.0.2] comment: "key15838 in lon"', output)
        for flags in (["--all"], ["--html"], ["--json"], ["--all", "--markdown"]):
            whole = self.bunraku(2, "diff", *flags)
            self.assertEqual(len(set(re.findall(r"key\d+ in", whole))), 20, flags)
        self.assertEqual([hosts(e) for e in self.data(2, "diff")["resources"]], [[f"n{n:04}"] for n in self.ALL])

    def test_lists_of_any_length_are_values_too(self):
        self.change("", "notify { 'n': message => Integer[1, 1 + $n % 5].map |$i| { \"${ip}${i}\" }.join(' ') }")
        self.assertEqual(self.groups(), [self.ALL])

    def test_another_kind_of_change_stays_apart(self):
        self.commit({SITE: ""})
        usual = json.dumps("listen ${ip}\nmode 0644\nuser web\n")
        for odd in ("listen any\nmode 0644\nuser web\n", "listen ${ip}\nmode 0777\nuser web\n",
                    "listen ${ip}\nmode 0644\nuser root\n", "listen ${ip}\nmode 0644\nuser web\nuser root\n",
                    "listen ${ip} ssl\nmode 0644\nuser web\n", "listen ${ip}\nmode 0644\n", ""):
            with self.subTest(odd):
                self.write({SITE: f"file {{ '/f': content => if $n == 7 {{ {json.dumps(odd)} }} else {{ {usual} }} }}"})
                self.assertEqual(self.groups(), [self.but(7), [7]])

    def test_keywords_and_choices_are_not_values(self):
        self.change("package { 'p': ensure => '1' }",
                    "package { 'p': ensure => $n ? { 3 => absent, 4 => latest, default => $site } }")
        self.assertEqual(self.groups(), [[3], self.but(3, 4), [4]])
        self.change("", "file { '/f': content => $key, owner => if $n > 10 { root } else { nobody } }")
        self.assertEqual(self.groups(), [self.ALL[:10], self.ALL[10:]])

    def test_another_title_stays_apart(self):
        self.change("file { if $n == 9 { '/etc/passwd' } else { \"/srv/${ip}\" }: }", "")
        self.assertEqual(self.groups(), [self.but(9), [9]])

    def test_what_the_same_nodes_get_from_one_declaration_stays_apart(self):
        self.change("", "[rsa, dsa, ecdsa].each |$t| { notify { \"${trusted[certname]} ${t}\": message => $key } }")
        self.assertEqual(self.groups(), [self.ALL] * 3)

    def test_what_several_classes_do_with_one_defined_type_stays_apart(self):
        classes = "".join(f"class {site} {{ part {{ '{site}': }} }}\n" for site in ("ams", "fra", "lon", "nyc"))
        self.change("", classes + "define part { file { \"/${title}\": } } include $site")
        files = [e for e in self.data(2, "diff")["resources"] if e["resource"].startswith("File")]
        self.assertEqual(len({e["group"] for e in files}), 4)

    def test_the_same_edit_to_many_resources_is_one_change(self):
        site = "define part { file { \"/${title}\": mode => 'MODE' } }\npart { ['a', 'b', 'c', 'd', 'e']: }"
        self.change(site.replace("MODE", "0644"), site.replace("MODE", "0600"))
        self.assertRegex(self.bunraku(2, "diff"), r"(?s)the same change to 5 resources.*also File\[/b\].*and 1 more")

    def test_errors_with_own_values_are_one(self):
        self.change("", "if $n > 1 { fail(\"no route to ${ip}\") }")
        self.assertEqual(self.groups(1, "failures"), [self.but(1)])

    def test_variants_of_many_forms_do_not_flood_the_report(self):
        self.change("", """
            $form = sprintf('%05b', $n).map |$bit| { if $bit == '1' { 'yes 1' } else { 'no 1' } }
            notify { 'n': message => $form.join(' ') }
            """)
        self.assertIn("20 variants of many forms", self.bunraku(2, "diff"))

    def test_classes_are_those_that_contain_a_change(self):
        self.change("class gone { package { 'p': } } include gone", """
            class outer { contain inner include apart }
            class inner { part { 'u': } }
            class apart { notify { 'apart': } @@notify { 'export': } }
            class ams { notify { 'moves': } }
            class other { notify { 'moves': } }
            define part { notify { 'deep': } }
            include outer, if $site == ams { ams } else { other }
            """)
        self.assertEqual(
            {e["resource"]: e["classes"] for e in self.data(2, "diff")["resources"] if "Class" not in e["resource"]},
            {"Package[p]": ["gone"], "Part[u]": ["inner", "outer"], "Notify[deep]": ["inner", "outer"],
             "Notify[apart]": ["apart"], "@@Notify[export]": ["apart"], "Notify[moves]": ["other", "ams"]},
        )


class Comment(ReportTest):
    def test_a_thousand_own_values_and_a_restart_fit_on_a_page(self):
        self.fleet(1000)
        site = "file { '/n': content => 'V' } ~> service { 'nginx': }\n"
        self.change(site, site.replace("V", "W") + "sshkey { \"${trusted[certname]}_rsa\": key => $key }")
        lines = self.bunraku(2, "diff", "--markdown").split("\n")
        self.assertEqual(lines[4], "- **Restarts on 1000 nodes**: `Service[nginx]`")
        self.assertLess(len(lines), 50)

    def test_what_is_cut_is_the_least_important_and_is_named(self):
        self.fleet(3)
        self.change("class c ($p = 1) {} include c package { 'gone': } service { 's': }", """
            class c ($p = 2) {} include c
            if $n == 1 { Integer[1, 900].each |$i| { notify { "one node ${i}": message => 'some words' } } }
            file { '/everywhere': content => 'x' } ~> service { 's': }
            """)
        comment = self.bunraku(2, "diff", "--markdown")
        self.assertTrue(60000 < len(comment) < 65536)
        self.assertEqual(re.findall("^### (.*)", comment, re.M),
                         ["Services that would restart", "Resources that leave the catalog", "Resources"])
        shown = re.findall(r"^\+ (\w+\[.*\])", comment, re.M)
        self.assertEqual(shown, ["File[/everywhere]"] + [f"Notify[one node {i}]" for i in range(1, len(shown))])
        self.assertIn(f"({901 - len(shown)} of 901 under *Resources*, 1 of 1 under *Classes and defined resources*",
                      comment.split("\n")[-2])

    def test_long_diffs_are_shortened_before_a_change_is_left_out(self):
        self.fleet(1)
        self.change("", """
            $text = Integer[1, 90].map |$i| { sprintf("%060d\\n", $i) }.join
            Integer[1, 40].each |$i| { file { "/f${i}": content => $text } }
            notify { 'wide': message => sprintf('%0100000d', 1) }
            """)
        for flags in ([], ["--all"]):
            comment = self.bunraku(2, "diff", "--markdown", *flags)
            self.assertLess(len(comment), 65536)
            blocks = comment.split("```diff\n")[1:]
            self.assertEqual(len(blocks), 41)
            self.assertEqual(["cut to fit" in block for block in (blocks[0], blocks[39])], [False, True])
            self.assertRegex(comment, r"Too long for a comment.\*\* Shortened: 3\d changes")
