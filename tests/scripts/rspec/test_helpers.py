"""Our answers to the usual helpers' `require`s: facts, and what PDK, Vox Pupuli, OpenStack and SIMP suites call."""
# needs: rspec

import json
import unittest

from rig import PROGRAM, bare_environment, run, scratch_directory
from scripts.deploy.fixtures import write


def facts(name, release, facter, hardware="x86_64", family="Debian"):
    return json.dumps({"facterversion": facter, "kernel": "Linux", "networking": {"ip": "10.0.0.1", "mtu": 1500},
                       "os": {"name": name, "family": family, "hardware": hardware,
                              "release": {"full": release, "major": release.split(".")[0]}}})


def supported(**systems):
    return [{"operatingsystem": name, "operatingsystemrelease": releases} for name, releases in systems.items()]


GEM = "gems/gems/facterdb-99.0.0"
FILES = {
    f"{GEM}/lib/facterdb.rb": "raise 'the code of the gem ran'",
    f"{GEM}/facts/4.2/debian-8-x86_64.facts": facts("Debian", "8.1", "4.2.0"),
    f"{GEM}/facts/4.2/debian-9-x86_64.facts": facts("Debian", "9.1", "4.2.0"),
    f"{GEM}/facts/4.10/debian-9-x86_64.facts": facts("Debian", "9.2", "4.10.0"),
    f"{GEM}/facts/4.10/debian-9-i386.facts": facts("Debian", "9.2", "4.10.0", "i386"),
    f"{GEM}/facts/4.10/freebsd-14-x86_64.facts": facts("FreeBSD", "14.1", "4.10.0", "amd64", "FreeBSD"),
    f"{GEM}/facts/4.10/windows-2022-x86_64.facts": facts("windows", "2022", "4.10.0", family="windows"),
    f"{GEM}/facts/5.1/debian-9-x86_64.facts": facts("Debian", "9.3", "5.1.0"),
    "gems/gems/facterdb-98.0.0/facts/4.10/debian-7-x86_64.facts": facts("Debian", "7.1", "4.10.0"),
    "own/metadata.json": json.dumps({
        "name": "me-own", "version": "1.0.0", "author": "me", "source": "here", "license": "MIT",
        "operatingsystem_support": supported(Debian=["8", "9"]),
        "dependencies": [{"name": "puppetlabs-stdlib"}, {"name": "puppet/systemd"}]}),
    "own/.fixtures.yml": "",
    "own/manifests/init.pp": """class own { file { '/f': content => "${facts['os']['release']['full']}\\nb\\n" } }""",
}


class Helpers(unittest.TestCase):
    """Each case is a spec file that must pass whole."""

    def setUp(self):
        self.top = scratch_directory()
        write(self.top, FILES)

    def passes(self, helper, spec, count, **variables):
        write(self.top, {"own/spec/classes/own_spec.rb": f"require '{helper}'\n{spec}"})
        done = run([PROGRAM, "rspec"], None, cwd=self.top / "own",
                   env=bare_environment(HOME=self.top, GEM_PATH=f"{self.top}/gems:", **variables))
        self.assertRegex(done.stdout, rf"\b{count} examples?, 0 failures\n", done.stderr)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def holds(self, code, helper="rspec-puppet-facts", **variables):
        spec = f"""include RspecPuppetFacts
          def os(name, *releases) = {{ 'operatingsystem' => name, 'operatingsystemrelease' => releases }}
          def releases(**options) = on_supported_os(options).transform_values {{ _1[:os]['release']['full'] }}
          RSpec.describe('own') {{ it('holds') {{ {code} }} }}"""
        return self.passes(helper, spec, 1, **variables)

    def test_systems_are_chosen_by_release_hardware_and_facter(self):
        self.holds("""
          expect(releases).to eq('debian-8-x86_64' => '8.1', 'debian-9-x86_64' => '9.2')
          expect(releases(facterversion: '4.9').values).to eq(%w[8.1 9.1])
          expect(releases(facterversion: '5.1.0').values).to eq(%w[8.1 9.3])
          expect(releases(hardwaremodels: 'i386').keys).to eq(%w[debian-9-i386])
          expect(releases(supported_os: [os('FreeBSD', '14'), os('Windows', 'Server 2022')]).keys)
            .to eq(%w[freebsd-14-amd64 windows-2022-x86_64])
          expect(releases(supported_os: [{ 'operatingsystem' => 'Debian' }]).keys).to eq(%w[debian-9-x86_64])
          expect { releases(facterversion: '4') }.to raise_error(ArgumentError, /facterversion/)
        """)

    def test_our_own_facts_fill_in_and_a_system_without_any_is_named_once(self):
        errors = self.holds("""2.times do
          found = on_supported_os(supported_os: [os('Debian', '7', '9', '12'), { 'name' => 'Debian' }])
          expect(found.keys).to eq(%w[debian-9-x86_64 debian-12-x86_64])
          expect(found.values.last).to include(kernel: 'Linux', puppetversion: Puppet.version)
        end""")
        self.assertEqual(errors.count("no examples run for Debian 7:"), 1, errors)
        self.assertEqual(errors.count("has no key 'operatingsystem'"), 1, errors)

    def test_only_the_files_that_are_needed_are_read(self):
        write(self.top, {f"{GEM}/facts/{path}-x86_64.facts": "damaged" for path in ("4.2/debian-9", "4.10/gentoo-2")})
        errors = self.holds("""
          expect(releases(supported_os: [os('Debian', '8', '9'), os('Gentoo', '2')])).to eq('debian-9-x86_64' => '9.2')
          ENV.delete('SPEC_FACTS_OS')
          expect { releases(supported_os: [os('Gentoo', '2')]) }.to raise_error(/gentoo-2-x86_64.facts does not hold/)
        """, SPEC_FACTS_OS="debian-9")
        self.assertNotIn("no examples", errors)

    def test_a_search_path_and_strictness(self):
        write(self.top, {"more/any/name.facts": facts("Debian", "8.9", "4.10.0")})
        self.holds("expect(releases.values).to eq(%w[8.9 9.2])", FACTERDB_SEARCH_PATHS=self.top / "more")
        self.holds("expect(releases.values).to eq(%w[8.9])", FACTERDB_SEARCH_PATHS=self.top / "more",
                   FACTERDB_SKIP_DEFAULTDB=1)
        self.holds("expect { releases }.to raise_error(ArgumentError, /Debian 8/)", SPEC_FACTS_STRICT="yes")

    def test_custom_facts_and_fresh_copies(self):
        self.holds("""
          add_custom_fact 'list', [1]
          add_custom_fact :old, true, confine: 'debian-8-x86_64'
          add_custom_fact :new, ->(label, facts) { [label, facts[:list]] }, exclude: ['debian-8-x86_64']
          add_custom_fact :networking, { 'ip' => '10.0.0.2' }, merge_facts: true
          on_supported_os.each_value { |facts| [facts[:list], facts[:os]].each(&:clear) }
          old, new = on_supported_os.values
          expect(old.slice(:list, :old, :new)).to eq(list: [1], old: true)
          expect(new.slice(:old, :new)).to eq(new: ['debian-9-x86_64', [1]])
          expect(new).to include(networking: { 'ip' => '10.0.0.2', 'mtu' => 1500 }, os: include('name' => 'Debian'))
          RspecPuppetFacts.reset
          RSpec.configuration.facterdb_string_keys = true
          add_custom_fact :named, 1
          expect(on_supported_os.values.first.keys).to all(be_a(String)).and include('named', 'os', 'puppetversion')
        """)

    def test_facterdb_is_asked_directly(self):
        self.holds("""
          found = ->(filter) { FacterDB.get_facts(filter).map { |facts| facts[:os]['release']['full'] }.sort }
          expect(found['os.name' => 'Debian', facterversion: '/^4.2/']).to eq(%w[8.1 9.1])
          expect(found[[{ 'os.hardware' => 'i386' }, { 'os.name' => 'windows' }]]).to eq(%w[2022 9.2])
          expect(found['(os.name=Debian and facterversion=5.1.0) or os.family="FreeBSD"']).to eq(%w[14.1 9.3])
          expect { found['facterversion>4'] }.to raise_error(FacterDB::Errors::InvalidFilter)
        """)

    def test_vox_pupuli(self):
        self.passes("voxpupuli/test/spec_helper", """
          add_mocked_facts!
          describe 'own' do
            on_supported_os.each do |label, base|
              context label do
                let(:facts) { override_facts(base, os: { release: { full: 'changed' } }) }
                it { is_expected.to contain_file('/f').with_content(/^changed$/) }
                it { expect([facts[:os]['name'], base[:os]['release']['full']]).to match(['Debian', /^[89]/]) }
                it { expect(base).to include(service_provider: 'systemd', systemd: true, root_home: '/root') }
              end
            end
          end""", 7)

    def test_puppetlabs(self):
        write(self.top, {"own/spec/fixtures/classes/own/a.txt": "text"})
        self.passes("puppetlabs_spec_helper/module_spec_helper", """
          describe 'own', order: :defined do
            include PuppetlabsSpec::Files
            let(:facts) { { os: { release: { full: 'a' } } } }
            made = nil
            it { verify_contents(catalogue, '/f', %w[b a]) }
            it { expect { verify_contents(catalogue, '/f', %w[a c]) }.to raise_error(/missing elements/) }
            it { expect(param_value(catalogue, 'file', '/f', 'content')).to eq("a\\nb\\n") }
            it { expect([my_fixture_read('a.txt'), my_fixtures]).to eq(['text', ['spec/fixtures/classes/own/a.txt']]) }
            it { expect { my_fixture('b.txt') }.to raise_error(/not readable/) }
            it { expect(Dir).to exist(made = tmpdir('one')) }
            it { expect(Dir).not_to exist(made) }
            it { expect { Puppet.warning('heed') }.to change { @logs.map(&:message) }.from([]).to(['heed']) }
            it { expect(%w[a b]).to have_matching_element(/b/).and(satisfy { Puppet.features.root? }) }
            it { expect { exit 3 }.to exit_with(3) }
            it { expect { PuppetlabsSpec::PuppetInternals.scope }.to raise_error(NotImplementedError, /\\.scope/) }
            it { expect { exit 3 }.not_to exit_with(0) }
            it { expect { warn 'abc' }.to have_printed(/b/) }
            it { expect { puts 'abc' }.not_to have_printed('d') }
            context 'with an unknown variable' do
              let(:pre_condition) { 'notice($unknown)' }
              it { is_expected.to compile.and_raise_error(/unknown/i) }
            end
          end""", 15)

    def test_openstack(self):
        self.holds("""
          found = on_supported_os(supported_os: OSDefaults.get_supported_os)
          expect(found.keys).to eq(%w[centos-9-x86_64 ubuntu-24.04-x86_64 debian-13-x86_64])
          expect(found.values).to all(include(os_service_default: '<SERVICE DEFAULT>'))
          expect(OSDefaults.get_facts(os_workers: 8)).to include(os_workers: 8, os_workers_keystone: 4)
          expect("a\\nb").to include_regexp([/b/, /a/])
          expect("ab").not_to include_regexp([/b/, /a/])
        """, helper="puppet-openstack_spec_helper/facts")

    def test_simp_with_and_without_its_own_facts(self):
        spec = """include Simp::RspecPuppetFacts
          found = on_supported_os(extra_facts: { more: 1 }).values
          RSpec.describe 'own' do
            it { expect(found).to match([include(more: 1, os: include(release: { full: ENV['FULL'], major: '9' }))]) }
          end"""
        self.passes("simp/rspec-puppet-facts", spec, 1, SIMP_FACTS_OS="centos,debian-9", FULL="9.2")
        write(self.top, {"gems/gems/simp-rspec-puppet-facts-99.0/facts/4.9/debian-9-x86_64.facts":
                         facts("Debian", "9.7", "4.9.0")})
        self.assertIn("no examples run for Debian 8", self.passes("simp/rspec-puppet-facts", spec, 1, FULL="9.7"))

    def test_the_pdk_merges_its_facts_without_the_gem(self):
        write(self.top, {"own/spec/deep_merge/core.rb": "raise LoadError"})
        self.holds("""
          merged = { a: { b: 1, c: [1], d: 1 }, e: true }.deep_merge!({ a: { b: 2, c: [2], d: nil }, e: false, f: 3 })
          expect(merged).to eq(a: { b: 2, c: [1, 2], d: 1 }, e: false, f: 3)
          expect({ a: { b: 1 } }.deep_merge({ a: { b: 2, c: 3 } })).to eq(a: { b: 1, c: 3 })
          expect { {}.deep_merge!({}, knockout_prefix: '-') }.to raise_error(ArgumentError, /ruby-deep-merge/)
        """)
