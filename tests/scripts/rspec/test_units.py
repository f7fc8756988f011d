"""Specs of facts, types and providers under `bunraku rspec`, and those that need what we lack."""
# needs: rspec mocha

import json
import subprocess
import unittest

from rig import PROGRAM, bare_environment, run, scratch_directory
from scripts.deploy.fixtures import write

MODULE = {
    "metadata.json": json.dumps({"name": "me-own", "version": "1.0.0", "author": "me", "license": "MIT",
                                 "source": "", "dependencies": []}),
    "spec/spec_helper.rb": """
        RSpec.configure { |config| config.mock_with(:rspec) { _1.verify_partial_doubles = true } }
        require 'puppetlabs_spec_helper/module_spec_helper'""",
    "manifests/init.pp": "class own { warning('from a manifest') notify { own::tool_of_node(): } }",
    "lib/puppet_x/own_feature.rb": "Puppet.features.add(:own) { true }",
    "lib/facter/tool.rb": """
        Facter.add(:tool) do
          confine kernel: 'Plan9'
          setcode { Facter::Core::Execution.execute('tool -v') if Facter::Util::Resolution.which('tool') }
        end""",
    "lib/facter/several.rb": """
        Facter.add(:layout) { setcode { { 'disks' => %w[a b], 'kernel' => Facter.value(:kernel) } } }
        Facter.add(:spoken) { setcode 'speak' }""",
    "lib/puppet/functions/own/tool_of_node.rb": """
        Puppet::Functions.create_function(:'own::tool_of_node') { def tool_of_node = Facter.value(:tool).to_s }""",
    "lib/puppet/parser/functions/own_twice.rb": """
        Puppet::Parser::Functions.newfunction(:own_twice, type: :rvalue) { |(name)| lookupvar(name) * 2 }""",
    "lib/puppet/type/widget.rb": """
        Puppet::Type.newtype(:widget) do
          ensurable
          newparam(:name)
          newparam(:path)
          autorequire(:file) { self[:path] }
          autonotify(:service) { 'widgetd' }
        end""",
    "lib/puppet/provider/widget/cli.rb": """
        Puppet::Type.type(:widget).provide(:cli) do
          commands widgets: 'widgets'
          def self.instances = widgets('list').split.map { |name| new(name:, ensure: :present) }
          def exists? = @property_hash[:ensure] == :present
          def create = widgets('add', name)
        end""",
}

LACKING = {
    "manifests/ldap.pp": "class own::ldap { own::ldap() }",
    "manifests/gadget.pp": "class own::gadget { gadget { 'g': colour => 'red' } }",
    "lib/puppet/functions/own/ldap.rb": """
        Puppet::Functions.create_function(:'own::ldap') do
          def ldap(way = 'constant')
            way == 'file' ? require('puppet/util/ldap') : Puppet::Util::Ldap
          rescue NameError
            way == 'quiet' ? nil : raise(Puppet::Error, 'no directory')
          end
        end""",
    "lib/facter/directory.rb": "Facter.add(:directory) { setcode { Facter::Resolvers::Uname.resolve(:machine) } }",
    "lib/puppet/type/gadget.rb": "Puppet::Type.newtype(:gadget) { newparam(:name) }",
    "lib/puppet/provider/gadget/ldap.rb": """
        require 'puppet/util/ldap/manager'
        Puppet::Type.type(:gadget).newparam(:colour)
        Puppet::Type.type(:gadget).provide(:ldap)""",
}

MISSING = "Bunraku::Specs::MissingAPI"


class Suite(unittest.TestCase):
    def setUp(self):
        self.top = scratch_directory()
        write(self.top / "own", MODULE)
        fixtures = self.top / "own/spec/fixtures/modules"
        fixtures.mkdir(parents=True)
        (fixtures / "own").symlink_to(self.top / "own")

    def rspec(self, specs: dict[str, str], *arguments: str) -> subprocess.CompletedProcess[str]:
        write(self.top / "own", {f"spec/{name}_spec.rb": f"require 'spec_helper'\n{text}"
                                 for name, text in specs.items()})
        return run([PROGRAM, "rspec", *arguments], None, cwd=self.top / "own", env=bare_environment(HOME=self.top))

    def passes(self, count: int, **specs: str) -> subprocess.CompletedProcess[str]:
        done = self.rspec({name.replace("_", "/", 1): text for name, text in specs.items()}, "--jobs", "1")
        self.assertRegex(done.stdout, rf"\b{count} examples?, 0 failures\n", done.stderr)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done


class Units(Suite):
    def test_facts_load_on_demand_and_see_mocks(self):
        self.passes(7, unit_facts="""
          describe 'facts' do
            def on_plan9 = allow(Facter.fact(:kernel)).to receive(:value).and_return('Plan9')

            it 'has a confined fact without a value, and no unknown one' do
              expect([Facter.fact(:tool).value, Facter.fact(:unknown)]).to eq([nil, nil])
            end
            it 'keeps an answer until it is cleared' do
              on_plan9
              allow(Facter::Util::Resolution).to receive(:which).with('tool').and_return('/bin/tool')
              expect(Facter::Core::Execution).to receive(:execute).with('tool -v').twice.and_return('1', '2')
              expect([Facter.value(:tool), Facter[:tool].value]).to eq(%w[1 1])
              Facter.clear
              on_plan9
              expect(Facter.value(:tool)).to eq('2')
            end
            it 'shows a mock of Facter.value to code, and not to conditions' do
              allow(Facter).to receive(:value).with(:kernel).and_return('Plan9')
              expect(Facter.fact(:layout).value).to include('kernel' => 'Plan9')
              expect(Facter::Util::Resolution).not_to receive(:which)
              expect(Facter.fact(:tool).value).to be_nil
            end
            it 'weighs resolutions' do
              Facter.add(:kernel) { setcode { 'light' } }
              Facter.add(:kernelrelease, weight: 1) { setcode { 'heavy' } }
              ENV['FACTER_layout'] = 'given'
              expect(%w[kernel kernelrelease layout].map { Facter.value(_1) }).to eq(%w[Linux heavy given])
            end
            it 'loads whatever the mocks of File and ENV say' do
              %i[exist? file? directory? realpath].each { allow(File).to receive(_1).with('/other') }
              allow(ENV).to receive(:fetch).with('OTHER')
              expect(Facter.value(:layout)).to include('disks')
            end
            it('follows dots') { expect(Facter.value('layout.disks.1')).to eq('b') }
            it 'keeps the mocks of commands apart' do
              allow(Facter::Core::Execution).to receive(:which).with('other')
              allow(Facter::Core::Execution).to receive(:execute).with('speak', on_fail: nil).and_return('hello')
              expect([Facter.value(:spoken), Facter::Util::Resolution.exec('echo x')]).to eq(%w[hello x])
            end
          end""")

    def test_types_and_providers(self):
        self.passes(10, unit_widget="""
          describe Puppet::Type.type(:widget) do
            let(:catalog) { Puppet::Resource::Catalog.new }
            let(:widget) { described_class.new(name: 'w', path: '/etc/w', provider: :cli) }
            let(:file) { Puppet::Type.type(:file).new(title: 'settings', path: '/etc/w') }
            let(:service) { Puppet::Type.type(:service).new(name: 'widgetd') }

            it 'relates to core resources by title and by name' do
              catalog.add_resource(widget, file, service)
              expect(widget.autorequire.map(&:source)).to contain_exactly(equal(file))
              expect(catalog.relationship_graph.edges.map(&:to_s))
                .to eq(['File[settings] => Widget[w]', 'Widget[w] => Service[widgetd]'])
            end
            it 'refuses a second resource of one name' do
              catalog.add_resource(file)
              expect { catalog.add_resource(Puppet::Type.type(:file).new(title: '/etc/w')) }
                .to raise_error(Puppet::Resource::Catalog::DuplicateResourceError)
            end
            it 'gives a core resource the mocked default provider' do
              package = Puppet::Type.type(:package)
              allow(package).to receive(:defaultprovider).and_return(package.provider(:yum))
              expect(package.new(name: 'p')[:provider]).to eq(:yum)
            end
            it('names a notify by its title') { expect(Puppet::Type.type(:notify).new(title: 'n').name).to eq('n') }
            it("keeps away from the machine's directories") { expect(Puppet[:statefile]).to start_with('/dev/null/') }
            it 'applies a resource with the provider that it was given' do
              created = []
              other = described_class.provide(:other) do
                def exists? = false
                define_method(:create) { created << name }
              end
              widget = described_class.new(name: 'w', ensure: :present, provider: :cli)
              widget.provider = other.new
              catalog.add_resource(widget)
              catalog.apply
              expect(created).to eq(%w[w])
            end
            it 'finds a class by its name' do
              catalog.add_resource(Puppet::Type.type(:component).new(name: 'own::config', port: 1))
              expect(catalog.resource(:class, 'own::config')[:port]).to eq(1)
            end
            it 'loads a removed type again' do
              Puppet::Type.rmtype(:widget)
              expect(Puppet::Type.type(:widget).new(name: 'w', provider: :cli).provider.class.name).to eq(:cli)
            end
            it 'runs mocked commands' do
              allow(Puppet::Util).to receive(:which).with('widgets').and_return('/bin/widgets')
              expect(Puppet::Util::Execution).to receive(:execute).with(%w[/bin/widgets list], anything) { 'a b' }
              expect(described_class.provider(:cli).instances.map(&:name)).to eq(%w[a b])
            end
            it("has no method that Puppet's lacks") { expect { widget.provider.fly }.to raise_error(NoMethodError) }
          end""")

    def test_a_function_runs_in_a_scope_of_the_specs_making(self):
        self.passes(1, unit_twice="""
          describe 'own_twice' do
            it 'reads a variable' do
              scope = Puppet::Parser::Scope.new(PuppetlabsSpec::PuppetInternals.compiler)
              scope['word'] = 'ab'
              expect(PuppetlabsSpec::PuppetInternals.function_method(:own_twice, scope:).call(['word'])).to eq('abab')
            end
          end""")

    def test_nothing_reaches_the_next_example(self):
        done = self.passes(4, classes_own="""
          Facter.add(:tool, weight: 9) { setcode { 'of the file' } }
          describe 'own' do
            let(:facts) { { tool: 'of the node' } }
            it "has the example's facts, and what a manifest logs" do
              is_expected.to contain_notify('of the node')
              expect(@logs.map { [_1.level, _1.source, _1.message] })
                .to eq([[:warning, 'Scope(Class[Own])', 'from a manifest']])
            end
          end""", unit_state="""
          describe 'state', order: :defined do
            heard = []
            it 'changes' do
              Facter.add(:tool, weight: 10) { setcode { 'of the example' } }
              expect(Facter.value(:tool)).to eq('of the example')
              Puppet.features.add(:posix) { false }
              Puppet.features.add(:wings) { true }
              require 'puppet_x/own_feature'
              Puppet::Util::Log.level = :debug
              Puppet::Util::Log.newdestination(Puppet::Test::LogCollector.new(heard))
              Puppet::Util::Log.newdestination(:console)
              Puppet.deprecation_warning('aloud')
              expect { Puppet.info('told') }.to output("Info: told\\n").to_stdout
            end
            it('clears') { Facter.clear }
            it 'finds all as it was' do
              expect([Facter.value(:tool), Puppet.features.posix?, Puppet.features.wings?])
                .to eq(['of the file', true, false])
              expect(Puppet.features).to be_own
              Puppet.debug('unheard')
              Puppet.deprecation_warning('aloud')
              expect([heard, @logs].map { _1.map(&:message) }).to eq([%w[aloud told], %w[aloud]])
            end
          end""")
        self.assertEqual(done.stderr.count("aloud"), 1, done.stderr)

    def test_mocha(self):
        write(self.top / "own", {"spec/spec_helper.rb": "RSpec.configure { _1.mock_with :mocha }"})
        self.passes(1, unit_mocha="""
          describe 'mocha' do
            it 'stubs facts and types' do
              Facter.fact(:kernel).stubs(:value).returns('Plan9')
              package = Puppet::Type.type(:package)
              package.stubs(:defaultprovider).returns(package.provider(:yum))
              expect([Facter.value(:layout)['kernel'], package.new(name: 'p')[:provider]]).to eq(['Plan9', :yum])
            end
          end""")

    def test_a_mistake_in_a_providers_file_fails_as_in_puppet(self):
        write(self.top / "own", {"lib/puppet/provider/widget/bad.rb": "raise 'a mistake'"})
        done = self.rspec({"unit/widget": "describe('w') { it { Puppet::Type.type(:widget).new(name: 'w') } }"})
        self.assertRegex(done.stdout, r"Could not autoload .*bad.rb: a mistake")
        self.assertNotIn("bunraku lacks", done.stdout)


class CountedApart(Suite):
    """An example's description is the name that its failure must give."""

    SPECS = {
        "classes/ldap": """
          describe 'own::ldap' do
            it('Puppet::Util::Ldap') { is_expected.not_to compile }
            it('Puppet::Util::Ldap') { is_expected.to compile.and_raise_error(/no directory/) }
            it('Puppet::Util::Ldap') { is_expected.to raise_error(Puppet::Error) }
          end
          describe('own::gadget') { it('puppet/util/ldap/manager') { is_expected.not_to compile } }""",
        "functions/ldap": """
          describe 'own::ldap' do
            it('Puppet::Util::Ldap') { is_expected.not_to run }
            it('Puppet::Util::Ldap') { is_expected.to run.with_params('quiet').and_return(nil) }
            it('puppet/util/ldap') { is_expected.to run.with_params('file').and_raise_error(/./) }
          end""",
        "unit/a_file": "describe('half defined') { it { raise }; Puppet::Indirector }",
        "unit/api": """
          describe 'the API' do
            it('Puppet.minor_key') { expect { Puppet.minor_key }.to raise_error(StandardError) }
            it('puppet/indirector') { expect { require 'puppet/indirector' }.to raise_error(LoadError) }
            it('Puppet::Util.skip_external_facts') { allow(Puppet::Util).to receive(:skip_external_facts) }
            it('Puppet::Node#sanitize') { allow_any_instance_of(Puppet::Node).to receive(:sanitize) }
            it('Puppet::Node#sanitize') { instance_double(Puppet::Node, sanitize: nil) }
            it('Facter::Resolvers') { expect(Facter.value(:directory)).to be_nil }
            it('the log destination syslog') { Puppet::Util::Log.newdestination(:syslog) }
            it('puppet/util/ldap/manager') { Puppet::Type.type(:gadget).new(name: 'g') }
            it('puppet/provider/package/portage') { Puppet::Type.type(:package).provider(:portage).new }
            it 'Puppet::Resource::Catalog#apply with mocks' do
              widget = Puppet::Type.type(:widget).new(name: 'w', ensure: :present, provider: :cli)
              allow(widget.provider).to receive(:create)
              Puppet::Resource::Catalog.new { _1.add_resource(widget) }.apply
            end
            it 'Puppet::Resource::Catalog#apply with mocks' do
              allow_any_instance_of(Puppet::Type.type(:exec)).to receive(:refresh)
              Puppet::Resource::Catalog.new { _1.add_resource(Puppet::Type.type(:exec).new(name: '/bin/true')) }.apply
            end
            it 'the Ruby of the provider apt, for mocks' do
              Puppet::Type.type(:package).provide(:child, parent: :apt)
              provider = Puppet::Type.type(:package).new(name: 'no-such-package', provider: :child).provider
              allow(provider).to receive(:dpkgquery)
              provider.query
            end
            it 'the Ruby of the type file, for mocks' do
              allow(File).to receive(:open)
              Puppet::Type.type(:file).new(path: File.expand_path('kept'), content: 'x').property(:content).sync
            end
            context 'in a hook' do
              before(:all) { Puppet::Indirector }
              it('Puppet::Indirector') {}
            end
          end
          describe Puppet::Type.type(:gadget).provider(:ldap) do
            it('puppet/util/ldap/manager') { expect(described_class).not_to be_suitable }
          end""",
        "unit/others": """
          describe 'others' do
            it('fails') { Puppet::Type.type(:widget).provider(:cli).new.fly }
            it('fails') { require 'puppet/provider/of_another_module' }
            it('passes') { begin; require 'puppet/util/ldap'; rescue LoadError; nil; end }
          end""",
    }

    def setUp(self):
        super().setUp()
        write(self.top / "own", LACKING)

    def test_each_fails_by_name_with_and_without_workers(self):
        for jobs in ("1", "2"):
            with self.subTest(jobs=jobs):
                done = self.rspec(self.SPECS, "--jobs", jobs, "--format", "json")
                self.assertEqual(done.returncode, 1)
                self.assertFalse((self.top / "own/kept").exists())
                examples = json.loads(done.stdout)["examples"]
                self.assertEqual(len(examples), 25)
                for example in examples:
                    self.check(example["description"], example.get("exception", {}))
                self.assertIn("22 of the failures need parts of Puppet's Ruby API that bunraku lacks:\n"
                              "    5  Puppet::Util::Ldap\n    3  puppet/util/ldap/manager\n", done.stderr)

    def check(self, name: str, exception: dict[str, str]) -> None:
        if name in ("passes", "fails"):
            self.assertEqual(bool(exception), name == "fails", exception)
            self.assertNotEqual(exception.get("class"), MISSING, exception)
        else:
            self.assertEqual((exception.get("class"), exception.get("message")),
                             (MISSING, f"{name} is a part of Puppet's Ruby API that bunraku lacks"))

    def test_what_a_support_file_requires_fails_only_the_examples_that_use_it(self):
        write(self.top / "own", {
            "spec/spec_helper.rb": "Dir['./spec/support/*.rb'].each { require _1 }",
            "spec/support/generate.rb": "require 'puppet/generate/models/type/type'",
            "spec/support/probe.rb": "begin; require 'puppet/util/ldap'; rescue LoadError; NO_LDAP = true; end"})
        done = self.rspec({"unit/a": """
          describe 'a' do
            it('Puppet::Generate') { expect { Puppet::Generate::Models::Type::Type.new(1) }.not_to raise_error }
            it('passes') { expect(NO_LDAP).to be(true) }
          end"""}, "--require", "spec_helper", "--format", "json")
        examples = json.loads(done.stdout)["examples"]
        self.assertEqual(len(examples), 2, done.stdout)
        for example in examples:
            self.check(example["description"], example.get("exception", {}))

    def test_a_file_that_cannot_load_fails_the_run_and_lets_the_others_run(self):
        done = self.rspec({"unit/a_file": self.SPECS["unit/a_file"], "unit/b": "describe('b') { it('runs') {} }"})
        self.assertEqual(done.returncode, 1)
        self.assertIn("1 example, 0 failures, 1 error occurred outside of examples", done.stdout)
        self.assertIn("1 of the spec files needs a part of Puppet's Ruby API that bunraku lacks:\n"
                      "    1  Puppet::Indirector\n", done.stdout)
