"""What `check` finds by reading alone, and what it says that it could not check."""

from scripts.preview.fixtures import RepositoryTest, hosts

SITE = "manifests/site.pp"
BODY = "modules/m/manifests/body.pp"
MODULE = {
    SITE: "",
    "modules/m/manifests/init.pp": "class m ($port = 1) {}",
    "modules/m/manifests/thing.pp": "define m::thing ($size = 1) {}",
    "modules/m/functions/twice.pp": "function m::twice($a) { $a * 2 }",
    "modules/m/types/port.pp": "type M::Port = Integer",
    "modules/m/templates/a.epp": "<% |$a = 1| %>",
    "modules/m/templates/a.erb": "",
    "modules/m/files/a": "",
    "modules/m/lib/puppet/functions/native.rb": "raise 'must not run'",
    "modules/m/lib/puppet/parser/functions/old.rb": "Puppet::Parser::Functions.newfunction(:second) {}",
    "modules/m/lib/puppet/type/gadget.rb": """
        Puppet::Type.newtype(:gadget) do
          newparam(:name)
          %i[colour].each { |name| newproperty(name) }
        end
        """,
    "modules/m/lib/puppet_x/more.rb": "Puppet::Type.newmetaparam(:everywhere)",
}


class Reading(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.write(MODULE)

    def check(self, status, *flags, facts=False):
        report = self.data(status, "check", *flags, facts=facts)
        self.gaps = [gap["kind"] for gap in report["not_checked"]]
        return report["findings"]

    def errors_in(self, lines, *flags):
        """By line, for a class that has one of `lines` on each."""
        self.write({BODY: "class m::body { " + "\n".join(lines) + "\n}"})
        found = [e for e in self.check(1, *flags) if e["severity"] == "error"]
        self.assertEqual({e["file"] for e in found}, {BODY})
        return [(lines[e["line"] - 1], e["kind"]) for e in found]


class Names(Reading):
    WRONG = {
        "include m::absent": "unknown-class",
        "contain([m, 'absent'])": "unknown-class",
        "require m::thing": "unknown-class",
        "'absent'.include": "unknown-class",
        "class { 'm::absent': }": "unknown-class",
        "fiel { '/a': }": "unknown-resource-type",
        "@m::thnig { 'a': }": "unknown-resource-type",
        "create_resources('m::absent', {a => {}})": "unknown-resource-type",
        "Absent <| |>": "unknown-resource-type",
        "notify { 'a': require => Fiel['/a'] }": "unknown-type",
        "assert_type(M::Prot, 1)": "unknown-type",
        "[1].each |Intger $a| { notice($a) }": "unknown-type",
        "m::thrice(1)": "unknown-function",
        "$b = 'a'.upcaes": "unknown-function",
        "file { '/b': onwer => root }": "unknown-parameter",
        "m::thing { 'b': sise => undef }": "unknown-parameter",
        "class { 'm': prot => 1 }": "unknown-parameter",
        "gadget { 'a': color => red }": "unknown-parameter",
        "notice(epp('m/a', {b => 1}))": "unknown-parameter",
        "notice(template('m/a.erb', 'm/b.erb'))": "template-not-found",
        "notice(epp('m/b'))": "template-not-found",
        "notice(file('m/b', 'm/c'))": "file-not-found",
        "file { '/c': source => 'puppet:///modules/m/b' }": "missing-source",
    }

    def test_each_wrong_name_is_found_with_no_facts(self):
        self.assertEqual(self.errors_in(list(self.WRONG)), list(self.WRONG.items()))

    def test_the_compiler_agrees_and_adds_its_nodes_to_the_same_finding(self):
        self.nodes("a")
        for code, kind in self.WRONG.items():
            with self.subTest(code):
                self.write({SITE: code})
                found = [(e["kind"], hosts(e)) for e in self.check(1, facts=True) if e["severity"] == "error"]
                self.assertEqual(found, [(kind, ["a"])])

    def test_names_outside_declarations(self):
        wrong = {
            "File { onwer => root }": "unknown-parameter",
            "File['/a'] { onwer => root }": "unknown-parameter",
            "M::Thing <| |> { sise => 1 }": "unknown-parameter",
            "notify { 'a': before => [Class['m'], Class['absent']] }": "unknown-class",
            "Class['m'] -> Class['absent']": "unknown-class",
            "class inner inherits absent {}": "unknown-class",
            "define other (M::Prot $a) {}": "unknown-type",
            "if !defined(Package['a']) { pakage { 'a': } }": "unknown-resource-type",
            "if defined('m') { include m::absent }": "unknown-class",
        }
        self.assertEqual(self.errors_in(list(wrong)), list(wrong.items()))
        self.write({BODY: "", "modules/m/templates/b.epp": "<% |M::Prot $a| %>\n<%= absent() %>"})
        found = [(e["line"], e["kind"]) for e in self.check(1)]
        self.assertEqual(found, [(1, "unknown-type"), (2, "unknown-function")])

    def test_right_computed_and_guarded_names_pass(self):
        right = [
            "include ::m, 'M', \"m::${a}\", $b, Class['m'], settings",
            "class { default: ; 'm': port => 1, stage => main, * => $a }",
            "m::thing { 'a': size => 1, name => b, noop => true, everywhere => 1 }",
            "gadget { 'a': colour => red, require => Class['main'] }",
            "Resource[$type] { 'a': anything => 1 }",
            "notice(m::twice(1), native(), old(), second(), in_main(), M::Port('1'), Deferred('on_the_node'))",
            "notice(epp('m/a', {a => 1, b => $maybe}), template('/etc/absent'), file('m/b', '/dev/null'))",
            "file { '/a': ensure => absent, source => 'puppet:///modules/m/b' }",
            "file { '/b': source => ['puppet:///modules/m/b', 'puppet:///modules/m/a'] }",
            "if defined(Class['absent']) { Class['absent'] -> Class['m'] }",
            "if defined('absent') and absent::ready() { absent::thing { 'a': } } else { include m }",
            "$has = defined('absent::thing') notice($has ? { true => absent::f(), default => 1 })",
            "if defined('absent') { $on = true } else { $on = false } if $on { include absent }",
            "if versioncmp($facts['puppetversion'], '6') < 0 { former_function() }",
            "if find_template('m/b.erb') { notice(template('m/b.erb')) }",
            "[1].each |$a| { unless defined('absent') { next() } include absent }",
        ]
        self.write({SITE: "function in_main() { 1 }"})
        self.assertEqual(self.errors_in([*right, "include last"]), [("include last", "unknown-class")])
        self.assertEqual(self.gaps, ["no-facts", "computed-names", "guarded-names"])

    def test_other_peoples_modules_may_have_optional_dependencies(self):
        self.write(
            {
                "modules/theirs/manifests/init.pp": "class theirs { if $a { include selinux } }",
                "modules/theirs/checksums.json": "{}",
                "modules/m/plans/init.pp": "",
                "modules/m/functions/targets.pp": "function m::targets(TargetSpec $a) { get_targets($a) }",
            }
        )
        self.assertEqual(self.check(0), [])

    def test_names_in_modules_that_the_checkout_lacks_are_not_judged(self):
        lines = ["include apache", "ini_setting { 'a': }", "validate_re(1)", "notice(epp('a/b'))", "include m::absent"]
        for files, flags in (
            ({"environment.conf": "modulepath = modules:vendor"}, []),
            ({"environment.conf": "", "Puppetfile": "mod 'puppetlabs-apache'"}, ["--installed-modules"]),
        ):
            self.write(files)
            self.assertEqual(self.errors_in(lines, *flags), [("include m::absent", "unknown-class")])
            self.assertIn("absent-modules", self.gaps)

    def test_a_type_that_does_not_load_is_not_judged(self):
        self.write({"modules/m/lib/puppet/type/gadget.rb": "require 'absent'", SITE: "gadget { 'a': b => 1 }"})
        self.assertEqual(self.check(0), [])
        self.assertIn("unloaded-types", self.gaps)

    def test_ruby_that_was_valid_is_parsed_again_once_it_changes(self):
        for text, status in (("<% 1 %>", 0), ("<% ) %>", 1), ("<% ) %>", 1), ("<% 1 %>", 0)):
            self.write({"modules/m/templates/a.erb": text})
            self.check(status, f"--ruby_cache={self.scratch / 'cache'}")
        self.assertTrue(any((self.scratch / "cache").iterdir()))


class Gaps(Reading):
    def test_all_is_well_only_when_all_was_checked(self):
        self.nodes("a", "b")
        self.write({SITE: "include m"})
        self.assertIn("all is well", self.bunraku(0, "check"))
        text = self.bunraku(0, "check", facts=False)
        self.assertRegex(text, r"^Not checked:\n  values, .* --facts DIR\n\n.*: nothing found in what could be checked")
        for code, flags, status, gaps in (
            ("include m", ["a.*"], 0, ["some-nodes"]),
            ("include m if $hostname == a { fail() }", [], 1, ["failed-nodes"]),
            ("node /^[ab]/ { include m } node c {} node default {}", [], 0, ["unmatched-nodes"]),
            ("include (", [], 1, ["no-main-manifest", "failed-nodes"]),
        ):
            self.write({SITE: code})
            self.check(status, *flags, facts=True)
            self.assertEqual(self.gaps, gaps)


class Hierarchy(Reading):
    def unset(self, paths, *flags, facts=True):
        levels = "".join(f'- {{name: n{i}, path: "{path}.yaml"}}\n' for i, path in enumerate(paths))
        self.write({"hiera.yaml": "version: 5\nhierarchy:\n" + levels})
        found = self.check(0, *flags, facts=facts)
        return [(paths[e["line"] - 3], hosts(e)) for e in found if e["kind"] == "unset-variable"]

    def test_only_a_variable_that_no_node_sets_is_reported(self):
        self.nodes("a", "b")
        self.write({f"data/{name}/x.yaml": "" for name in ("typo", "some", "late", "trusted")})
        self.write({SITE: "include m if $hostname == a { $some = 1 } $late = 1 lookup(a, undef, undef, 1)"})
        wrong = ["typo/%{facts.os.famly}", "trusted/%{trusted.extensions.pp_role}"]
        right = ["some/%{::some}", "late/%{late}", "without_data/%{facts.absent}", "%{facts.os.family}"]
        self.assertEqual(self.unset(wrong + right), [(path, []) for path in wrong])
        self.assertEqual(self.unset(wrong + right, "b.*"), [])

    def test_a_legacy_fact_that_nodes_do_not_send(self):
        self.write({"old.example.com.json": '{"osfamily": "Debian", "os": {"family": "Debian"}}'}, self.facts)
        self.write({"new.example.com.json": '{"os": {"family": "Debian"}}'}, self.facts)
        self.write({SITE: "$domain = 'own' include m"})
        legacy = ["%{::osfamily}", "%{facts.osfamily}"]
        paths = [*legacy, "%{::domain}", "%{facts.os.family}"]
        self.assertEqual(self.unset(paths, "--compat=8"), [(path, ["new"]) for path in legacy])
        self.assertEqual(self.unset(paths, "--compat=8", facts=False), [(path, []) for path in legacy])
        self.assertEqual(self.unset(paths, "--compat=7", facts=False), [])

    def test_a_nodes_warning_does_not_depend_on_the_nodes_before_it(self):
        self.write({"a.example.com.json": '{"osfamily": "Debian", "os": {"family": "Debian"}}'}, self.facts)
        self.write({"b.example.com.json": '{"os": {"family": "Debian"}}'}, self.facts)
        self.write({SITE: "include m notice(template('m/a.erb'))", "modules/m/templates/a.erb": "<%= @osfamily %>"})
        found = self.check(0, "--compat=8", "--jobs=1", facts=True)
        self.assertEqual([(e["kind"], e["file"]) for e in found], [("language", "modules/m/templates/a.erb")])


class Unused(Reading):
    def warnings(self, **options):
        return [(e["kind"], e["file"], e["line"]) for e in self.check(0, **options)]

    def test_a_global_hierarchy_outside_the_repository_with_a_backend_of_its_own(self):
        self.write(
            {
                "conf/hiera.yaml": f"""
                version: 5
                defaults: {{datadir: "{self.scratch}/code/environments/%{{::environment}}/data"}}
                hierarchy:
                  - {{name: plain, path: plain.yaml, data_hash: yaml_data}}
                  - {{name: own, path: tree, lookup_key: native}}
                """
            },
            self.scratch,
        )
        self.write(
            {
                "data/plain.yaml": "orphan: 1\naliased: 1\nby_erb: 1\nby_variable: 1\nby_theirs: 1\nm::a::made: 1\n"
                "strategy: deep\nlookup_options: {a: {merge: \"%{lookup('strategy')}\"}}\n",
                "data/tree/m.yaml": "m::port: '%{alias(''aliased'')}'\n",
                "data/loaded.yaml": "",
                "data/stray.yaml": "",
                ".gitignore": "modules/theirs",
                "modules/theirs/manifests/init.pp": "class theirs { lookup('by_theirs') }",
                "modules/m/templates/a.erb": "<%= scope.call_function('lookup', ['by_erb']) %>",
                SITE: """
                [by_variable, "m::${a}::made"].each |$key| { lookup($key) }
                notice(file("${b}/data/loaded.yaml"))
                """,
            }
        )
        self.assertEqual(self.warnings(), [("unread-key", "data/plain.yaml", 1), ("unread-file", "data/stray.yaml", 1)])
        self.assertIn("backend-files", self.gaps)

    def test_the_data_of_other_environments_is_read_wherever_the_checkout_is(self):
        self.write(
            {
                "hiera.yaml": 'version: 5\nhierarchy: [{name: a, paths: ["env/%{environment}.yaml", common.yaml]}]',
                "data/env/staging.yaml": "m::port: \"%{alias('aliased')}\"\norphan: 1",
                "data/common.yaml": "aliased: 1",
            }
        )
        self.repo = self.repo.rename(self.scratch / "control [1] {a}")
        for pins in ({}, {"Puppetfile": "mod 'm', local: true"}):
            self.write(pins)
            self.assertEqual(self.warnings(), [("unread-key", "data/env/staging.yaml", 2)])

    def test_the_classes_of_a_node_without_facts_are_not_called_unused(self):
        self.nodes("a")
        names = ("named", "by_function", "made::up", "spare")
        self.write({f"modules/m/manifests/{name.replace('::', '/')}.pp": f"class m::{name} {{}}" for name in names})
        unmatched = 'node b { include m::named, "m::made::${a}" native(by_function) }'
        self.write({SITE: "node default { include m } " + unmatched})
        self.assertEqual(self.warnings(facts=True), [("unused-class", "modules/m/manifests/spare.pp", 1)])
