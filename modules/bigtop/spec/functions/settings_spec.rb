require 'spec_helper'

describe 'bigtop_setting' do
  let(:pre_condition) { '$ensemble = "a" $site = ["x=1", "y=a=b"] $broken = ["x"]' }

  it { is_expected.to run.with_params('unset', 'fallback').and_return('fallback') }
  it { is_expected.to run.with_params('ensemble', []).and_return(['a']) }
  it { is_expected.to run.with_params('site', {}).and_return('x' => '1', 'y' => 'a=b') }
  it { is_expected.to run.with_params('broken', {}).and_raise_error(Puppet::ParseError, /PROPERTY=VALUE/) }
end

describe 'bigtop_myid' do
  it { is_expected.to run.with_params(%w[a B], ['', 'b']).and_return('2') }
  it { is_expected.to run.with_params(['localhost'], ['a']).and_return('1') }
  it { is_expected.to run.with_params(%w[a a], ['a']).and_raise_error(Puppet::ParseError, /each member once/) }
end
