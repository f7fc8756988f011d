require 'spec_helper'

describe 'demo::node' do
  {
    'colour' => 'red', 'facts.colour' => 'red', 'facts.os.family' => 'Debian', 'facts.mixed' => 'case',
    'facts.networking.domain' => 'example.org', 'hostname' => 'db', 'clientcert' => 'db.example.org',
    'trusted.certname' => 'db.example.org', 'trusted.authenticated' => 'remote', 'trusted.extensions.pp_role' => 'db',
    'trusted.external.rack' => 7, 'tier' => 'gold', 'facts.tier' => nil, 'environment' => 'staging',
    'server_facts.servername' => 'db.example.org', 'facts.unset' => nil
  }.each do |path, value|
    context "with #{path}" do
      let(:params) { { path: } }
      let(:node) { 'db.example.org' }
      let(:facts) { { colour: 'red', 'Mixed' => 'case', unset: nil } }
      let(:trusted_facts) { { pp_role: 'db' } }
      let(:trusted_external_data) { { rack: 7 } }
      let(:node_params) { { 'tier' => 'gold' } }
      let(:environment) { 'staging' }

      it { is_expected.to contain_notify('seen').with_message(value) }
    end
  end

  context 'with the defaults' do
    let(:params) { { path: 'environment' } }

    it { is_expected.to contain_notify('seen').with_message('rp_env') }
    it { is_expected.to contain_notify('seen').with_message('staging') }
  end

  context 'with `::` in the names of facts' do
    let(:params) { { path: 'environment' } }
    let(:facts) { { 'absent::name' => 'a', 'demo::node::other' => 'b', 'demo::node::path' => 'c' } }
    let(:post_condition) { 'notify { "${absent::name} ${::demo::node::other} ${demo::node::path}": }' }

    it { is_expected.to contain_notify('a b environment') }
  end

  shared = { list: ['first'] }
  %w[first second].each do |word|
    context "with shared facts that are changed in place to #{word}" do
      let(:params) { { path: 'facts.list.0' } }
      let(:facts) { shared.tap { shared[:list][0] = word } }

      it { is_expected.to contain_notify('seen').with_message(word) }
    end
  end
end

describe 'demo' do
  it { is_expected.to contain_class('demo').with_greeting('from the module') }

  context 'with a hiera_config' do
    let(:hiera_config) { 'spec/fixtures/hiera/hiera.yaml' }

    it { is_expected.to contain_class('demo').with_greeting('from the fixtures') }
    it { is_expected.to contain_class('demo').with_greeting('from the module') }
  end

  { disable_module_hiera: true, use_fixture_spec_hiera: true,
    fixture_hiera_configs: { 'demo' => 'spec/fixtures/hiera/hiera.yaml' } }.each do |setting, value|
    context "with #{setting}" do
      around do |example|
        before = RSpec.configuration.public_send(setting)
        RSpec.configuration.public_send(:"#{setting}=", value)
        example.run
        RSpec.configuration.public_send(:"#{setting}=", before)
      end

      it { is_expected.to contain_class('demo').with_greeting('default') }
      it { is_expected.to contain_class('demo').with_greeting('from the fixtures') }
    end
  end
end

describe 'demo::stubbed' do
  context 'with a stub in Ruby' do
    before { Puppet::Parser::Functions.newfunction(:demo_old, type: :rvalue) { |_| 'stub' } }
    let(:facts) { { case: 'Ruby' } }

    it { is_expected.to contain_notify('answer').with_message('stub') }
  end

  context 'with a stub in Puppet' do
    let(:pre_condition) { 'function demo_old($x) { "stub" }' }

    it { is_expected.to contain_notify('answer').with_message('stub') }
  end

  context 'without one' do
    it { is_expected.to contain_notify('answer').with_message('stub') }
    it { is_expected.to contain_notify('answer').with_message('old x') }
  end
end
