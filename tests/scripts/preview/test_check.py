"""What `check` finds."""

import shlex
import subprocess

import yaml

from rig import PROGRAM, PROJECT, output_of, scratch_directory
from scripts.preview.fixtures import RepositoryTest, files_in, hosts

SITE = "manifests/site.pp"
HIERA = """
    version: 5
    hierarchy:
      - {name: all, paths: ["nodes/%{facts.hostname}.yaml", common.yaml]}
    """


class Check(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.nodes("a", "b")

    def findings(self, status, *flags, **options):
        return {
            f"{e.get('file')}:{e.get('line')}": e for e in self.data(status, "check", *flags, **options)["findings"]
        }

    def test_the_example_is_sound(self):
        for file in self.facts.iterdir():
            file.unlink()
        self.use_example(20)
        before = files_in(self.repo)
        self.assertRegex(
            self.bunraku(0, "check", "--fail-on-warnings"), r"^Checked \d+ files and 20 nodes: all is well.\n$"
        )
        self.assertEqual(files_in(self.repo), before)

    def test_every_file_is_parsed_though_no_node_reads_it(self):
        self.write(
            {
                SITE: "",
                "hiera.yaml": HIERA,
                "modules/m/manifests/init.pp": "class m {\n  notify { 'x' }\n}\n",
                "modules/m/functions/f.pp": "#\n\nfunction m::f( {}\n",
                "modules/m/templates/t.epp": "fine\n<%= 1 + %>\n",
                "modules/m/templates/sub/t.erb": "fine\n\n<% if ) %>\n<% end %>\n",
                "modules/m/templates/ok.erb": "<% raise 'must not run' %>",
                "modules/m/lib/facter/f.rb": "a = 1\nb = )\n",
                "modules/m/metadata.json": "{\n,}",
                "modules/m/hiera.yaml": "version: 5\nhierarchy: 3\n",
                "data/nodes/gone.yaml": "a: 1\nb: [\n",
                "data/nodes/date.yaml": "---\nwhen: 2024-01-31\n",
                "inventory/nodes/a.example.com.yml": "{}",
                "inventory/nodes/b.example.com.yml": "{}",
                "inventory/classes/unused.yml": "classes:\n  - absent\n",
                "Puppetfile": "#\nmod 'a-b', colour: 'red'\n",
            }
        )
        self.assertCountEqual(
            [place for place, e in self.findings(1).items() if e["severity"] == "error"],
            [
                "modules/m/manifests/init.pp:2",
                "modules/m/functions/f.pp:3",
                "modules/m/templates/t.epp:2",
                "modules/m/templates/sub/t.erb:3",
                "modules/m/lib/facter/f.rb:2",
                "modules/m/metadata.json:2",
                "modules/m/hiera.yaml:2",
                "data/nodes/gone.yaml:3",
                "data/nodes/date.yaml:2",
                "inventory/classes/unused.yml:2",
                "Puppetfile:2",
            ],
        )

    def test_failures_cycles_and_sources(self):
        self.nodes("a", "b", "c")
        self.write(
            {
                "modules/m/files/config": "",
                SITE: """
            if $hostname == c { include absent }
            class one { notify { one: } }
            class two { notify { two: } }
            include one, two
            Class[one] -> Class[two]
            if $hostname == b { Notify[two] -> Notify[one] }
            define passes_on ($source) { file { $title: source => $source } }
            passes_on { '/a': source => 'puppet:///modules/m/confg' }
            file { '/b': source => 'puppet:///m/config' }
            file { '/c': source => ['puppet:///modules/m/x', 'puppet:///modules/m/config'] }
            file { '/d': source => 'puppet:///modules/m/x', ensure => absent }
            file { '/e': source => 'puppet:///private/x' }
            """,
            }
        )
        found = self.findings(1)
        self.assertEqual(
            {place: (e["kind"], hosts(e)) for place, e in found.items()},
            {
                f"{SITE}:1": ("unknown-class", ["c"]),
                f"{SITE}:5": ("dependency-cycle", ["b"]),
                f"{SITE}:8": ("missing-source", ["a", "b"]),
                f"{SITE}:9": ("missing-source", ["a", "b"]),
            },
        )
        self.assertIn(f"Notify[two] comes before Notify[one] ({SITE}:6)", found[f"{SITE}:5"]["details"])
        self.assertIn("did you mean 'config'?", found[f"{SITE}:8"]["details"])
        self.assertIn(f"{SITE}:1: error: Could not find class absent [unknown-class]\n", self.bunraku(1, "check"))

    def test_placeholder_of_a_sensitive_value(self):
        self.nodes("a")
        self.write(
            {
                SITE: """
            $p = Sensitive('tr0mb0ne')
            file { '/a': content => "pw=${p}" }
            file { '/b': content => Deferred('sprintf', ['pw=%s', "${p}"]) }
            exec { 'c': command => ['/bin/echo', $p] }
            file { '/d': content => Sensitive("pw=${p.unwrap}") }
            notify { "${p}": }
            @file { '/e': content => "${p}" }
            """,
            }
        )
        found = {place: finding["kind"] for place, finding in self.findings(1).items()}
        self.assertEqual(found, {f"{SITE}:{line}": "sensitive-placeholder" for line in (2, 3, 4)})

    def test_values_that_a_core_type_does_not_allow(self):
        self.nodes("a")
        rejected = [
            "service { 'a': ensure => started }",
            "file { '/a': force => maybe }",
            "exec { '/bin/true': tries => 0 }",
            "tidy { '/b': recurse => deep }",
            "notify { 'a': loglevel => loud }",
            "file { '/f': mode => '0899' }",
            "file { '/g': mode => 644, content => Sensitive('x') }",
            "file { 'relative': }",
            "file { '/h': content => 'x', target => '/y' }",
            "exec { 'true': }",
            "exec { '/bin/false': unless => 'test 1' }",
            "schedule { 'a': range => 'noon' }",
        ]
        allowed = [
            "service { 'b': ensure => true, enable => manual }",
            "file { '/c': force => 'Yes', recurselimit => '2', links => Deferred('join', [['follow']]) }",
            "tidy { '/d': recurse => 3 }",
            "define own ($recurse) {} own { 'a': recurse => deep }",
            "@file { '/e': force => maybe }",
            "file { 'named': name => '/i', mode => 'u=rw' } file { 'late': path => Deferred('join', [['/j']]) }",
            "exec { 'a': path => '/bin', user => nobody } exec { 'b': provider => shell }",
            "exec { 'c': provider => powershell } exec { 'd': command => Sensitive('d') }",
        ]
        self.write({SITE: "\n".join(rejected + allowed)})
        found = self.findings(1)
        self.assertCountEqual(found, [f"{SITE}:{line + 1}" for line in range(len(rejected))])
        for line, code in enumerate(rejected):
            applied = output_of([PROGRAM, "apply", "--noop", "--vardir", scratch_directory(), "-e", code], status=1)
            self.assertIn(found[f"{SITE}:{line + 1}"]["message"], applied)

    def test_paths_on_windows_are_not_judged(self):
        (self.facts / "a.example.com.json").write_text('{"os": {"family": "windows"}}')
        self.write({SITE: "file { 'C:/a': }"})
        self.assertEqual(hosts(self.findings(1)[f"{SITE}:1"]), ["b"])

    def test_unread_keys_and_unused_classes(self):
        self.write(
            {
                "hiera.yaml": HIERA,
                "data/common.yml": "a: 1\n",
                SITE: """
            include m
            lookup("by_${hostname}")
            lookup('dotted.part')
            if false { lookup('in_a_branch') }
            """,
                "modules/m/manifests/init.pp": "class m ($servers = []) {}",
                "modules/m/manifests/spare.pp": "#\nclass m::spare ($x = 1) {}",
                "modules/theirs/manifests/init.pp": "class theirs {}",
                "modules/theirs/metadata.json": '{"name": "a-theirs", "version": "1.0.0", "author": "a", '
                '"license": "MIT", "source": "", "dependencies": [], "project_page": "https://example.com"}',
                "data/common.yaml": """
            m::severs: [1]
            m::spare::x: 2
            orphan: 3
            m::servers: "%{alias('aliased')}"
            aliased: []
            by_a: &shared 1
            by_b: 1
            anchor_only: &other 1
            dotted: {part: *other}
            in_a_branch: 1
            lookup_options: {}
            """,
            }
        )
        self.assertEqual(
            {place: e["message"] for place, e in self.findings(0).items()},
            {
                "data/common.yaml:1": "nothing reads the key 'm::severs'; did you mean 'm::servers'?",
                "data/common.yaml:2": "nothing reads the key 'm::spare::x': no node has its class",
                "data/common.yaml:3": "nothing reads the key 'orphan'",
                "data/common.yml:1": "nothing reads this file: no level of the hierarchy has its path",
                "modules/m/manifests/spare.pp:2": "no node uses the class m::spare",
            },
        )
        self.bunraku(1, "check", "--fail-on-warnings")
        # Part of the fleet, or none of it, cannot tell what the rest uses.
        for found in (self.findings(0, "a.*"), self.findings(0, facts=False)):
            self.assertCountEqual(found, ["data/common.yaml:1", "data/common.yaml:3", "data/common.yml:1"])

    def test_scalars_that_change_meaning(self):
        self.write(
            {
                "hiera.yaml": HIERA,
                SITE: "node /./ { lookup('hidden') }",
                "data/common.yaml": """
            all:
              - 0750
              - NO
              - 3.10
              - 2222:22
              - 80,443
              - ::1
              - ['0750', 750, 0, -1, 1.5, 2.0, true, False, ~, 0x1F, 1_000, 1.2.3, !!str no]
              - db_password: 01234567
            hidden: 0765
            lookup_options: {"^hid": {convert_to: Sensitive}}
            """,
                "inventory/nodes/a.example.com.yml": "parameters:\n  text: 80,443\n  ports: 2222:22\n",
            }
        )
        found = {place: e["message"] for place, e in self.findings(0).items() if e["kind"] == "yaml-scalar"}
        self.assertEqual(
            {place: message.split(" as ")[1].split(";")[0] for place, message in found.items()},
            {
                "data/common.yaml:2": "the number 488",
                "data/common.yaml:3": "the Boolean false",
                "data/common.yaml:4": "the number 3.1",
                "data/common.yaml:5": "the number 8000520",
                "data/common.yaml:6": "the number 80443",
                "data/common.yaml:7": "the Ruby symbol :1",
                "data/common.yaml:9": "a number",
                "data/common.yaml:10": "a number",
                "inventory/nodes/a.example.com.yml:3": "the number 133342",
            },
        )

    def test_a_hang_fails_one_node(self):
        self.write({SITE: "if $hostname == a { generate('/bin/sleep', '600') } else { fail('reached') }"})
        self.assertCountEqual(
            [(e["kind"] == "timed-out", hosts(e)) for e in self.findings(1, "--timeout=3").values()],
            [(True, ["a"]), (False, ["b"])],
        )

    def test_the_hook_stops_a_bad_commit(self):
        [hook] = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
        program, *arguments = hook["entry"].split()
        self.assertEqual((program, hook["pass_filenames"]), ("bunraku", False))
        self.write({".git/hooks/pre-commit": f"#!/bin/sh\nexec {shlex.join(self.command(*arguments))} >/dev/null\n"})
        (self.repo / ".git/hooks/pre-commit").chmod(0o755)
        self.commit({SITE: "notify { 'fine': }"})
        with self.assertRaises(subprocess.CalledProcessError):
            self.commit({SITE: "include absent"})
