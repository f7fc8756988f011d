"""What `diff` reports."""

import hashlib
import json
import re

from rig import PROJECT
from scripts.preview.fixtures import RepositoryTest, hosts

SITE = "manifests/site.pp"


def attributes_by_resource(report):
    return {entry["resource"]: entry["attributes"] for entry in report["resources"]}


def relations(report):
    return [
        (e["change"], e.get("resource"), e.get("relation", e.get("cycle")), e.get("other")) for e in report["ordering"]
    ]


class Example(RepositoryTest):
    def test_the_readme_shows_real_output_but_for_the_size_of_the_fleet(self):
        self.use_example(20)
        self.assertIn("No differences on 20 nodes.", self.bunraku(0, "diff", "--full"))
        self.edit("data/role/web.yaml", "768", "1024")
        shown = re.search(r"^From HEAD.*?\n(?=```)", (PROJECT / "README.md").read_text(), re.M | re.S).group()
        for large, small in (("1000", "20"), ("750", "15"), ("747", "12"), ("250", "5")):
            shown = shown.replace(large, small)
        output = self.bunraku(2, "diff")
        self.assertEqual(output.split("\n")[1:], shown.split("\n")[1:])
        self.assertLessEqual(output.count("\n"), 24)

    def test_values_that_are_each_nodes_own_fit_on_a_screen_too(self):
        self.use_example(10)
        self.edit("site-modules/profile/templates/nginx.conf.erb", "# <%=", "# <%= @facts['networking']['ip'] %> <%=")
        output = self.bunraku(2, "diff")
        self.assertIn("10 variants; this one is on web0001.example.com", output)
        self.assertEqual(len(self.data(2, "diff")["resources"]), 10)


class Changes(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.nodes("a", "b", "c")

    def compare(self, old, new, status=2, *flags):
        self.commit({SITE: old})
        self.write({SITE: new})
        return self.data(status, "diff", *flags)

    def test_each_distinct_change_comes_once_with_its_nodes(self):
        report = self.compare(
            """
            package { 'gone': }
            file { '/f': mode => '0644', owner => 'x', content => "${fqdn}\\nport 1\\n" }
            file { "/on/${hostname}": content => "I am ${fqdn}\\n" }
            notify { 'peer': message => 'nobody' }
            """,
            """
            if $hostname != 'a' { package { 'new': ensure => '1.0' } }
            file { '/f': mode => '0600', owner => $hostname ? { 'c' => 'y', default => 'x' },
                         content => "${fqdn}\\nport 2\\n" }
            file { "/on/${hostname}": content => "We are ${fqdn}\\n" }
            notify { 'peer': message => 'b.example.com' }
            """,
        )
        found = {
            (e["change"], e["resource"], tuple(a["name"] for a in e["attributes"])): e for e in report["resources"]
        }
        self.assertEqual(
            {key: hosts(entry) for key, entry in found.items()},
            {
                ("removed", "Package[gone]", ()): ["a", "b", "c"],
                ("added", "Package[new]", ("ensure",)): ["b", "c"],
                ("changed", "File[/f]", ("content", "mode")): ["a", "b", "c"],
                ("changed", "File[/f]", ("owner",)): ["c"],
                ("changed", "File[/on/a]", ("content",)): ["a", "b", "c"],
                ("changed", "Notify[peer]", ("message",)): ["a", "b", "c"],
            },
        )
        entry = found["changed", "File[/f]", ("content", "mode")]
        self.assertEqual((entry["file"], entry["line"]), (SITE, 2))
        self.assertEqual(
            entry["attributes"],
            [
                {"name": "content", "diff": "@@ -1,2 +1,2 @@\n a.example.com\n-port 1\n+port 2\n"},
                {"name": "mode", "old": "0644", "new": "0600"},
            ],
        )

    def test_another_spelling_of_the_same_catalog_is_no_difference(self):
        self.compare(
            """
            class c ($h = {a => 1, b => 2}) {}
            include c
            package { 'p': before => File['/f'] }
            file { 'f': path => '/f' }
            """,
            """
            # A comment moves every line.
            class c ($h = {b => 2, a => 1}) {}
            include c
            file { 'f': path => '/f', require => Package['p'] }
            package { 'p': }
            """,
            0,
        )

    def test_module_files_are_compared_by_content(self):
        self.commit(
            {
                SITE: """
            file { '/one': source => ['puppet:///modules/m/absent', 'puppet:///modules/m/one'] }
            file { '/tree': source => 'puppet:///modules/m/tree', recurse => true }
            file { '/blob': source => 'puppet:///modules/m/blob' }
            file { '/lost': source => 'puppet:///modules/m/lost' }
            file { '/moved': content => "text\\n" }
            """,
                "modules/m/files/one": "1\n",
                "modules/m/files/tree/sub/x": "x\n",
                "modules/m/files/blob": b"\0\1",
                "modules/m/files/lost": "l\n",
                "modules/m/files/moved": "text\n",
            }
        )
        self.write({"modules/m/files/one": "2\n", "modules/m/files/tree/y": "y", "modules/m/files/blob": b"\xff\0\2"})
        self.edit(SITE, 'content => "text\\n"', "source => 'puppet:///modules/m/moved'")
        (self.repo / "modules/m/files/lost").unlink()
        changes = attributes_by_resource(self.data(2, "diff"))
        self.assertEqual(changes["File[/one]"], [{"name": "content", "diff": "@@ -1 +1 @@\n-1\n+2\n"}])
        self.assertEqual(
            changes["File[/tree]"],
            [{"name": "content", "path": "y", "diff": "@@ -0,0 +1 @@\n+y\n\\ No newline at end of file\n"}],
        )
        self.assertEqual(
            changes["File[/blob]"][0]["new"], "(3 bytes, sha256 %s)" % hashlib.sha256(b"\xff\0\2").hexdigest()
        )
        self.assertEqual(changes["File[/lost]"][0]["new"], "(the source does not exist)")
        self.assertEqual([a["name"] for a in changes["File[/moved]"]], ["source"])

    def test_ordering(self):
        report = self.compare(
            """
            class one { notify { 'moves': } }
            class two {}
            include one, two
            notify { ['a', 'b', 'c', 'x', 'y']: }
            Notify[a] -> Notify[b]
            """,
            """
            class one {}
            class two { notify { 'moves': } }
            include one, two
            notify { ['a', 'b', 'y', 'c', 'x']: }
            Notify[a] ~> Notify[b]
            """,
        )
        self.assertEqual(report["resources"], [])
        self.assertCountEqual(
            relations(report),
            [
                ("removed", "Notify[a]", "->", "Notify[b]"),
                ("added", "Notify[a]", "~>", "Notify[b]"),
                ("removed", "Class[One]", "contains", "Notify[moves]"),
                ("added", "Class[Two]", "contains", "Notify[moves]"),
                ("added", "Notify[y]", "is applied before", "Notify[c]"),
            ],
        )
        self.bunraku(0, "diff", "--ignore", "*.ordering")

    def test_a_new_cycle(self):
        report = self.compare(
            "file { ['/d', '/d/f']: } notify { 'n': }",
            "file { ['/d', '/d/f']: } notify { 'n': before => File['/d'], require => File['/d/f'] }",
        )
        self.assertIn(("cycle", None, "File[/d/f] => Notify[n] => File[/d] => File[/d/f]", None), relations(report))

    def test_restarts_follow_refreshes_and_nothing_else(self):
        site = """
            class config { file { '/c': content => 'V' } }
            class daemon { service { 'through_classes': } }
            include config, daemon
            Class[config] ~> Class[daemon]
            file { '/d': content => 'V' } ~> exec { '/bin/reload': refreshonly => true } ~> service { 'through_exec': }
            File['/d'] ~> file { '/e': } ~> service { 'behind_a_file': }
            File['/d'] -> service { 'only_after': }
            File['/d'] ~> service { 'stopped': ensure => stopped }
            if V == 2 { File['/d'] ~> service { 'new': } }
            file { 'directory': path => '/conf.d/', purge => true, recurse => true } ~> service { 'by_purging': }
            if V == 1 { file { '/conf.d/old': } }
            file { '/g': backup => '.V' } ~> service { 'mere_parameter': }
            file { '/h': content => 'V', noop => true } ~> service { 'noop': }
            """
        report = self.compare(site.replace("V", "1"), site.replace("V", "2"))
        self.assertEqual(
            {e["resource"]: e["cause"] for e in report["restarts"]},
            {
                "Service[through_classes]": "File[/c]",
                "Service[through_exec]": "File[/d]",
                "Service[by_purging]": "File[/conf.d/old]",
            },
        )
        ignoring = self.data(2, "diff", "--ignore", "File[/d].content")
        self.assertEqual(
            [e["resource"] for e in ignoring["restarts"]], ["Service[through_classes]", "Service[by_purging]"]
        )

    def test_exports_count(self):
        report = self.compare("@@notify { $fqdn: message => 1 }", "@@notify { $fqdn: message => 2 }")
        self.assertEqual(list(attributes_by_resource(report)), ["@@Notify[a.example.com]"])

    def test_failures_come_first_grouped_by_error(self):
        self.nodes("a", "b", "c", "d", "e")
        report = self.compare(
            """
            if $hostname in [d, e] { fail('old fault') }
            """,
            """
            if $hostname in [a, b] { fail("${fqdn} is wrong") }
            if $hostname == d { fail('old fault') }
            notify { 'new': }
            """,
            1,
        )
        self.assertEqual(
            [(e["state"], e["file"], e["line"], hosts(e)) for e in report["failures"]],
            [("starts", SITE, 1, ["a", "b"]), ("continues", SITE, 2, ["d"]), ("ends", SITE, 1, ["e"])],
        )
        self.assertIn("Stops compiling on 2 nodes", self.bunraku(1, "diff").split("\n")[1])

    def test_old_failures_decide_the_status_only_if_asked_or_if_no_node_compiles(self):
        broken = "if $hostname == a { fail('old fault') }\n"
        self.compare(broken, broken, 0)
        self.bunraku(1, "diff", "--fail-on-old-failures")
        self.bunraku(1, "diff", "--node", "a.*")
        self.write({SITE: broken + "notify { 'new': }"})
        self.assertEqual(self.data(2, "diff")["failed_nodes"], ["a.example.com"])

    def test_a_hang_or_a_crash_fails_one_node(self):
        self.nodes("crash", "hang")
        self.write({"modules/m/lib/puppet/functions/m/misbehave.rb": """
            Puppet::Functions.create_function(:'m::misbehave') do
              def misbehave(host)
                puts 'noise'
                Process.kill('SEGV', Process.pid) if host == 'crash'
                sleep if %w[crash hang].include?(host)
              end
            end
            """})
        report = self.compare("", "m::misbehave($hostname) notify { 'new': }", 1, "--timeout=8")
        self.assertCountEqual(
            [(e["kind"], hosts(e)) for e in report["failures"]], [("crashed", ["crash"]), ("timed-out", ["hang"])]
        )
        self.assertEqual(hosts(report["resources"][0]), ["a", "b", "c"])

    def test_chance_is_unstable_and_hides_no_change(self):
        site = """
            $random = inline_template('<%= rand(10**15) %>')
            file { '/r': content => "# ${random}\\nport 1\\n", mode => '0644' }
            notify { "title ${random}": }
            notify { 'secret': message => Sensitive($random) }
            file { '/t': content => Timestamp().strftime('%N') } ~> service { 's': }
            """
        self.commit({SITE: site})
        report = self.data(0, "diff")
        self.assertEqual(report["resources"] + report["restarts"] + report["ordering"], [])
        self.assertCountEqual(
            [(e["line"], e.get("attribute"), e["count"]) for e in report["unstable"]],
            [(2, "content", 3), (3, None, 3), (4, "message", 3), (5, "content", 3)],
        )
        self.edit(SITE, "port 1", "port 2")
        changes = self.data(2, "diff")["resources"]
        self.assertEqual(
            [(e["attributes"], e["count"]) for e in changes],
            [([{"name": "content", "diff": "@@ -1,2 +1,2 @@\n (unstable)\n-port 1\n+port 2\n"}], 3)],
        )

    def test_secrets_show_only_as_changed(self):
        site = """
            class db (String $password, Hash $nested) {
              file { '/wrapped': content => Sensitive("password=${password}\\n") }
            }
            $token = Sensitive('token-SECRET')
            class { 'db': password => 'plain-SECRET', nested => {key => Sensitive('nested-SECRET')} }
            file { '/unwrapped': content => "a\\ntoken ${token.unwrap}\\nMARK\\n" }
            file { '/quiet': content => 'quiet-SECRET', show_diff => false }
            exec { "/bin/login ${token.unwrap}": }
            user { 'u': password => 'hash-SECRET' }
            notify { 'later': message => Deferred('sprintf', ['%s', Sensitive('deferred-SECRET')]) }
            """
        report = self.compare(
            site.replace("SECRET", "hunter1") + "file { '/wraps': content => 'was-hunter1' }",
            site.replace("SECRET", "hunter2").replace("MARK", "visible")
            + "file { '/wraps': content => Sensitive('is-hunter2') }",
        )
        changes = attributes_by_resource(report)
        for resource in ("File[/wrapped]", "File[/quiet]", "User[u]", "Notify[later]", "Class[Db]", "File[/wraps]"):
            self.assertEqual({a["new"] for a in changes[resource]}, {"(Sensitive, changed)"}, resource)
        self.assertIn(" token [redacted]\n-MARK\n+visible", changes["File[/unwrapped]"][0]["diff"])
        for form in ("--json", "--markdown", "--html", "--all"):
            self.assertNotIn("hunter", self.bunraku(2, "diff", form) + self.errors)

    def test_an_unwrapped_secret_is_in_no_template_and_no_error(self):
        site = "$pw = Sensitive('SECRET') file { '/f': content => inline_template('pw <%= @pw.unwrap %> MARK') }"
        report = self.compare(
            site.replace("SECRET", "hunter1"), site.replace("SECRET", "hunter2").replace("MARK", "new")
        )
        self.assertIn("+pw [redacted] new", attributes_by_resource(report)["File[/f]"][0]["diff"])
        self.write({SITE: "$pw = Sensitive('hunter2')\nfail(\"bad ${pw.unwrap}\")"})
        for command in (["diff"], ["check"], ["why", "a.example.com", "x"]):
            self.assertIn("bad [redacted]", self.bunraku(1, *command) + self.errors)

    def test_a_fault_in_loading_fails_every_node_and_not_only_a_workers_first(self):
        for site in ("node default {} node default {}", "include m"):
            self.write({"modules/m/manifests/init.pp": "class m {} class m::unused (Absent $x) {}"})
            [failure] = self.compare("#" + site, site, 1, "--jobs=1")["failures"]
            self.assertEqual(hosts(failure), ["a", "b", "c"])

    def test_markup_stays_text(self):
        self.compare("", r"""file { "/<b>\u001b[2J": content => "```\n````\n<script>x</script>\r\n" }""")
        self.assertIn("File[/<b>^[[2J]", self.bunraku(2, "diff"))
        markdown = self.bunraku(2, "diff", "--markdown")
        self.assertNotIn("<", re.sub(r"^`````diff\n.*?^`````\n", "", markdown, flags=re.M | re.S))
        self.assertIn("+<script>x</script>^M", markdown)
        self.assertIn("&lt;script&gt;x&lt;/script&gt;", self.bunraku(2, "diff", "--html"))

    def test_markdown_fits_in_a_comment(self):
        self.compare("", "Integer[1, 900].each |$n| { notify { \"n${n}\": message => 'some words' } }")
        markdown = self.bunraku(2, "diff", "--markdown")
        self.assertLess(len(markdown), 65536)
        self.assertRegex(markdown, r"left out: \d+ changes")

    def test_ignore_rules(self):
        self.compare(
            "file { '/tmp/a/b': mode => '1', owner => x } notify { 'n[1]': }",
            "file { '/tmp/a/b': mode => '2', owner => y }",
        )
        self.write({".bunraku-diff-ignore": b"\xef\xbb\xbf# Noise.\r\n\r\nnotify[n[1]]\r\n*.mode"})
        self.assertEqual(
            attributes_by_resource(self.data(2, "diff")),
            {"File[/tmp/a/b]": [{"name": "owner", "old": "x", "new": "y"}]},
        )
        self.bunraku(0, "diff", "--ignore", "File['/tmp/*']")
        self.write({"rules": "File\nFile[\n"})
        self.bunraku(1, "diff", "--ignore-file", "rules")
        self.assertIn("line: 2", self.errors)


class Catalogs(RepositoryTest):
    """The catalogs here are our own, edited. tests/full/test_diff_catalogs.sh uses Puppet's."""

    def save(self, host, replacements=()):
        text = self.bunraku(
            0,
            "compile",
            f"{host}.example.com",
            f"--facts={self.facts}/{host}.example.com.json",
            f"--environmentpath={self.scratch}/deployed",
            "--environment=live",
            facts=False,
        )
        for old, new in replacements:
            text = re.sub(old, new, text)
        self.write({f"catalogs/{host}.example.com.json": b"Notice: Compiled catalog\n" + text.encode()}, self.scratch)

    def test_catalogs(self):
        self.nodes("a", "b")
        files = {
            SITE: """
            file { '/f': content => template('m/t.erb'), require => Notify[$environment] }
            notify { $environment: message => Sensitive('hunter2') }
            file { '/clock': content => Timestamp().strftime('at %s.') }
            file { '/s': source => 'puppet:///modules/m/s' }
            """,
            "modules/m/templates/t.erb": "# <%= file %>\n",
            "modules/m/files/s": "s",
        }
        self.write(files)
        self.write(files, self.scratch / "deployed/live")
        self.save("a", [(r"at \d+\.", "at 1.")])
        catalogs = f"--catalogs={self.scratch}/catalogs"
        report = self.data(1, "diff", catalogs)
        self.assertEqual([(e["state"], hosts(e)) for e in report["failures"]], [("unmatched", ["b"])])
        self.assertEqual((report["resources"], [e["resource"] for e in report["unstable"]]), ([], ["File[/clock]"]))
        self.save("b", [("hunter2", "hunter1")])
        report = self.data(2, "diff", catalogs)
        self.assertEqual([(e["resource"], hosts(e)) for e in report["resources"]], [("Notify[live]", ["b"])])
        self.assertNotIn("hunter", json.dumps(report))
