require 'spec_helper'

describe 'demo::code' do
  {
    'nothing' => '',
    'the whole module' => 'include demo',
    'a failure' => 'fail("on purpose")',
    'a syntax error' => 'notify {',
    'a cycle' => 'notify { "a": } -> notify { "b": } -> Notify["a"]',
    'an automatic cycle' => 'file { "/a": require => Notify["n"] } file { "/a/b": } -> notify { "n": }',
    'a missing dependency' => 'notify { "a": require => Notify["b"] }',
    'a virtual dependency' => '@notify { "b": } notify { "a": require => Notify["b"] }',
    'a relative path' => 'file { "a": }',
    'an unqualified command' => 'exec { "true": }',
    'a bad value of a Ruby type' => 'demo_key { "a": size => huge }',
    'a Ruby type that refuses on purpose' => 'demo_key { "a": size => large }',
    'an undefined variable' => 'notice($absent)',
    'a stub for the main class' => 'class demo { } include demo, demo::stubbed'
  }.each do |label, code|
    context "with #{label}" do
      let(:pre_condition) { code }

      it { is_expected.to compile }
      it { is_expected.to compile.with_all_deps }
      it { is_expected.not_to compile }
      it { is_expected.to compile.and_raise_error(/on purpose|needs a file/) }
      it { is_expected.to compile.and_raise_error('on purpose') }
      it { is_expected.to raise_error(Puppet::Error) }
      it { expect { catalogue }.to raise_error(Puppet::PreformattedError, /on purpose/) }
    end
  end

  context 'with an undefined variable, and strict turned down' do
    before { Puppet[:strict] = :warning }
    let(:pre_condition) { 'notice($absent)' }

    it { is_expected.to compile }

    context 'but strict_variables' do
      let(:strict_variables) { true }

      it { is_expected.to compile }
    end
  end

  ['C:/a', '/a'].each do |path|
    context "with #{path} on Windows" do
      let(:facts) { { os: { family: 'windows', name: 'windows' } } }
      let(:pre_condition) { "file { '#{path}': }" }

      it { is_expected.to compile }
    end
  end
end
