"""`rspec` as a command: its arguments, its workers, its reports and --watch."""
# needs: rspec

import json
import re
import shutil
import subprocess
import unittest

from rig import PROGRAM, PROJECT, bare_environment, output_of, put, run, scratch_directory, wait_for, write


def module(**specs):
    """A module `m` with the classes m::one and m::two, and each spec file's text by its name."""
    root = scratch_directory() / "m"
    write(root / "metadata.json", json.dumps({"name": "example-m", "version": "1.0.0", "author": "example",
                                              "license": "MIT", "source": "", "dependencies": []}))
    write(root / "manifests/one.pp", "class m::one { file { '/one': content => template('m/one.erb') } }")
    write(root / "manifests/two.pp", "class m::two (String $word = 'two') { notify { $word: } }")
    write(root / "templates/one.erb", "first\nsecond\n")
    for name, text in specs.items():
        write(root / f"spec/classes/{name}_spec.rb", text)
    return root


def rspec(root, *arguments, status=0):
    return output_of([PROGRAM, "rspec", *arguments], status, cwd=root)


ONE = "describe 'm::one' do\n  it { is_expected.to contain_file('/one').with_content(/first/) }\nend\n"
TWO = "describe 'm::two' do\n  it { is_expected.to contain_notify('two') }\nend\n"
MIXED = """describe 'm::two' do
  it('passes') { }
  it('fails') { raise 'outer', cause: IOError.new('inner') }
  it('fails twice', :aggregate_failures) { expect(1).to eq 2; expect(3).to eq 4 }
  it('is pending') { pending 'for now'; raise 'still' }
  it('is fixed') { pending 'no more' }
  xit('is skipped') { }
  it('is deprecated') { RSpec.deprecate('this') }
  context 'with a bad start' do
    before(:context) { raise 'at the start' }
    it('never runs') { }
  end
  context 'with a bad end' do
    after(:context) { raise 'at the end' }
    it { is_expected.to compile }
  end
end
"""


class Arguments(unittest.TestCase):
    def test_rspecs_own_flags_and_lines_choose_examples(self):
        root = module(one=ONE, two=TWO)
        self.assertIn("2 examples, 0 failures", rspec(root))
        self.assertIn("1 example, 0 failures", rspec(root, "spec/classes/two_spec.rb:2"))
        self.assertIn("is expected to contain File[/one]", rspec(root, "-fd", "--no-color", "-e", "m::one"))
        self.assertIn("rspec-core", rspec(root, "--version"))

    def test_no_examples_is_a_failure(self):
        self.assertIn("0 examples", rspec(module(none="describe('m') { }"), status=1))

    def test_acceptance_tests_are_left_out_by_name(self):
        root = module(one=ONE)
        write(root / "spec/acceptance/real_spec.rb", "describe('real') { it { raise 'ran' } }")
        self.assertRegex(rspec(root), r"(?s)spec/acceptance/ needs real machines.*1 example, 0 failures")
        self.assertIn("1 example, 1 failure", rspec(root, "spec/acceptance", status=1))

    def test_the_profile(self):
        root = module(version="describe('version') { it { puts \"is #{Puppet.version}\" } }")
        self.assertIn("is 8.", rspec(root))
        write(root / "environment.conf", "compat = 7\n")
        self.assertIn("is 7.", rspec(root))
        self.assertIn("is 9.", rspec(root, "--compat", "9"))

    def test_a_control_repository_may_have_metadata(self):
        root = module(role="describe('role') { it { is_expected.to contain_notify('from hiera') } }")
        write(root / "environment.conf", "modulepath = site:$basemodulepath\n")
        write(root / "site/role/manifests/init.pp", "class role (String $word) { notify { $word: } }")
        write(root / "hiera.yaml", "version: 5\nhierarchy: [{name: common, path: common.yaml}]\n")
        write(root / "data/common.yaml", "role::word: from hiera\n")
        self.assertIn("1 example, 0 failures", rspec(root))

    def test_vendored_types_are_there_unless_fixtures_are_listed(self):
        root = module(two=TWO)
        write(root / "manifests/two.pp", "class m::two { notify { two: } yumrepo { a: } }")
        self.assertIn("1 example, 0 failures", rspec(root))
        write(root / ".fixtures.yml", "fixtures:\n  symlinks:\n    m: '#{source_dir}'\n")
        self.assertIn("Unknown resource type: 'yumrepo'", rspec(root, status=1))

    def test_a_host_gets_the_control_repositorys_manifest(self):
        root = module()
        write(root / "environment.conf", "modulepath = site\n")
        write(root / "manifests/site.pp", "node web { notify { web: } }")
        write(root / "spec/hosts/web_spec.rb", "describe('web') { it { is_expected.to contain_notify('web') } }")
        self.assertIn("1 example, 0 failures", rspec(root))

    def test_an_unknown_flag(self):
        self.assertIn("invalid option: --bogus", rspec(module(one=ONE), "--bogus", status=1))

    def test_an_exit_hook_sets_the_status(self):
        rspec(module(one="at_exit { exit 3 if $!.success? }\n" + ONE), status=3)

    def test_bisect(self):
        root = module(a="describe('a') { it { $left = 1 }; it { } }", b="describe('b') { it { raise if $left } }")
        # Whether RSpec quotes the examples' ids depends on $SHELL.
        said = rspec(root, "--bisect").replace("'", "")
        self.assertIn("a_spec.rb[1:1] ./spec/classes/b_spec.rb[1:1]", said)

    def test_a_missing_rspec_is_named_with_its_package(self):
        root = module(one=ONE)
        write(root / "hide/rspec/core.rb", "raise LoadError, 'cannot load such file -- rspec/core'")
        environment = bare_environment(RUBYLIB=root / "hide", HOME=root)
        self.assertIn("ruby-rspec", output_of([PROGRAM, "rspec"], 1, cwd=root, env=environment))

    def test_so_is_a_gem_that_the_suite_requires(self):
        self.assertIn("ruby-absent-gem", rspec(module(one="require 'absent_gem/rspec'"), status=1))


class Failures(unittest.TestCase):
    def test_content_gets_a_diff(self):
        output = rspec(module(one=ONE.replace("/first/", '"first\\nother\\n"')), status=1)
        self.assertRegex(output, r"-other\n\s*\+second")

    def test_a_compile_error_shows_its_line(self):
        root = module(two=TWO + TWO.replace("contain_notify('two')", "compile"))
        write(root / "manifests/two.pp", "class m::two {\n  notice($absent)\n}")
        self.assertEqual(rspec(root, status=1).count("2 |   notice($absent)"), 2)

    def test_incomplete_metadata_is_named(self):
        root = module(two=TWO)
        write(root / "metadata.json", '{"name": "example-m", "dependencies": []}')
        self.assertRegex(rspec(root, status=1), "the module is ignored unless .*/m/metadata.json is JSON with source")

    def test_a_near_miss_is_named(self):
        self.assertIn("Did you mean Notify[two]?", rspec(module(two=TWO.replace("('two')", "('tow')")), status=1))

    def test_too_little_coverage(self):
        helper = "RSpec.configure { |c| c.after(:suite) { RSpec::Puppet::Coverage.report!(60) } }\n"
        root = module(one=helper + ONE, two=TWO.replace("contain_notify('two')", "compile"))
        self.assertRegex(rspec(root, "--jobs", "2", status=1), r"(?s)50.00%.*  Notify\[two\].*at least 60%")
        write(root / "spec/classes/two_spec.rb", TWO)
        self.assertIn("100.00%", rspec(root, "--jobs", "2"))


class Isolation(unittest.TestCase):
    def test_a_stub_does_not_reach_another_group_through_the_catalog(self):
        groups = "".join(f"""context '{word}' do
            before {{ Puppet::Parser::Functions.newfunction(:word, type: :rvalue) {{ |_| '{word}' }} }}
            it {{ is_expected.to contain_notify('{word}') }}
          end\n""" for word in ("a", "b"))
        spec = f"describe 'm::one' do\n let(:pre_condition) {{ 'notify {{ word(): }}' }}\n{groups}end\n"
        self.assertIn("2 examples, 0 failures", rspec(module(one=spec)))

    def test_settings_and_variables_are_put_back(self):
        root = module(one="""describe 'm::one' do
          it { Puppet[:strict] = :off; ENV['LEFT'] = 'over'; is_expected.to compile }
          it { is_expected.to compile; expect([Puppet[:strict], ENV['LEFT']]).to eq [:error, nil] }
        end""")
        self.assertIn("2 examples, 0 failures", rspec(root))

    def test_a_function_keeps_nothing(self):
        root = module()
        write(root / "lib/puppet/functions/count.rb",
              "Puppet::Functions.create_function(:count) { def count = @count = @count.to_i + 1 }")
        write(root / "spec/functions/count_spec.rb", "describe('count') { 2.times { it { should run.and_return 1 } } }")
        self.assertIn("2 examples, 0 failures", rspec(root))

    def test_providers_follow_the_facts_and_not_this_machine(self):
        root = module(two="""describe 'm::two' do
          let(:pre_condition) { 'service { a: enable => mask } exec { "/bin/a": user => absent }' }
          it { is_expected.to compile }
        end""")
        self.assertIn("1 example, 0 failures", rspec(root))


class Workers(unittest.TestCase):
    def test_the_report_is_that_of_one_process(self):
        root = module(one=ONE, mixed=MIXED, two=TWO)
        for order in ("defined", "rand:7"):
            runs = (run([PROGRAM, "rspec", "-fd", "--order", order, "--jobs", jobs], 1, cwd=root) for jobs in (1, 3))
            serial, parallel = (re.sub(r"Finished in .*", "", done.stdout) for done in runs)
            self.assertEqual(parallel, serial)
            self.assertIn("11 examples, 4 failures, 2 pending, 1 error occurred outside of examples", serial)

    def test_files_run_at_the_same_time(self):
        meet = ("describe('{0}') {{ it {{ File.write('{0}', ''); "
                "expect(6000.times.any? {{ File.exist?('{1}') || !sleep(0.05) }}).to be true }} }}")
        root = module(a=meet.format("a", "b"), b=meet.format("b", "a"))
        self.assertIn("2 examples, 0 failures", rspec(root, "--jobs=2"))

    def test_a_worker_that_dies_fails_its_file_alone(self):
        root = module(one=ONE, dies="describe('dies') { it { Process.kill(:KILL, Process.pid) }; it { } }", two=TWO)
        self.assertRegex(rspec(root, "--jobs", "2", status=1), r"(?s)dies_spec.rb failed: .*4 examples, 2 failures")

    def test_an_interrupt_fails_the_run_and_keeps_the_failures(self):
        interrupt = "[Process.ppid, $$].each { |n| Process.kill(:INT, n) }; sleep 0.01 until RSpec.world.wants_to_quit"
        for first, summary in (("raise", "2 examples, 1 failure"), ("", "2 examples, 0 failures")):
            root = module(a=f"describe('a') {{ it {{ {first} }}; it {{ {interrupt} }}; it {{ }} }}", two=TWO)
            self.assertIn(summary, rspec(root, "--jobs", "2", status=1))

    def test_the_profile_has_the_workers_times(self):
        root = module(a="describe('slow') { it { sleep 0.2 } }", two=TWO)
        report = json.loads(run([PROGRAM, "rspec", "--jobs=2", "--profile", "--format=json"], cwd=root).stdout)
        self.assertGreaterEqual(max(group["total_time"] for group in report["profile"]["groups"]), 0.2)

    def test_fail_fast_and_only_failures(self):
        helper = "RSpec.configure { |c| c.example_status_persistence_file_path = 'statuses' }\n"
        root = module(a="describe('a') { it { raise }; it { } }", one=ONE, z="describe('z') { it { raise } }")
        write(root / "helper.rb", helper)
        write(root / ".rspec", "--require ./helper\n")
        self.assertIn("1 example, 1 failure", rspec(root, "--jobs", "2", "--fail-fast", status=1))
        self.assertIn("4 examples, 2 failures", rspec(root, "--jobs", "2", status=1))
        self.assertIn("2 examples, 2 failures", rspec(root, "--jobs", "2", "--only-failures", status=1))


class Watch(unittest.TestCase):
    def setUp(self):
        self.root = module(one="require 'spec_helper'\n" + ONE, two=TWO)
        write(self.root / "spec/spec_helper.rb", "")
        write(self.root / "hiera.yaml", "version: 5\nhierarchy: [{name: common, path: common.yaml}]\n")
        self.log = self.root.parent / "log"
        with open(self.log, "w") as log:
            watcher = subprocess.Popen([PROGRAM, "rspec", "--watch", "-fd"], cwd=self.root, stdout=log, stderr=log)
        self.addCleanup(watcher.wait)
        self.addCleanup(watcher.kill)
        self.runs = 0

    def next_run(self):
        """The top-level groups that it ran, and its count of failures."""
        self.runs += 1
        wait_for(lambda: self.log.read_text().count("Waiting for an edit") >= self.runs, "a run")
        text = self.log.read_text().split("Waiting for an edit")[self.runs - 1]
        return re.findall(r"^m::(\w+)$", text, re.M), int(re.search(r"(\d+) failure", text)[1])

    def after(self, path, content):
        put(self.root / path, content)
        return self.next_run()

    def test_an_edit_runs_the_files_that_it_reaches(self):
        self.assertEqual(self.next_run(), (["one", "two"], 0))
        self.assertEqual(self.after("templates/one.erb", "other"), (["one"], 1))
        self.assertEqual(self.after("data/common.yaml", "m::two::word: other"), (["two"], 1))
        self.assertEqual(self.after("manifests/two.pp", "class m::two { notify { two: } }"), (["two"], 0))
        self.assertEqual(self.after("spec/classes/two_spec.rb", "describe 'm::two' do"), ([], 0))
        self.assertEqual(self.after("spec/classes/two_spec.rb", TWO), (["two"], 0))
        self.assertEqual(self.after("spec/classes/three_spec.rb", TWO.replace("m::two", "m::three")), (["three"], 1))
        self.assertEqual(self.after("manifests/three.pp", "class m::three { include m::two }"), (["three"], 0))
        self.assertEqual(self.after("spec/spec_helper.rb", "# edited"), (["one", "three", "two"], 1))


class Bigtop(unittest.TestCase):
    def test_its_suite_passes(self):
        root = shutil.copytree(PROJECT / "modules/bigtop", scratch_directory() / "bigtop",
                               ignore=shutil.ignore_patterns("fixtures"))
        self.assertRegex(rspec(root), r"\b2\d\d examples, 0 failures")
