require 'spec_helper'

describe 'demo::twice' do
  it { is_expected.not_to be_nil }
  it { is_expected.to run.with_params(2) }
  it { is_expected.to run.with_params('2') }
  it { is_expected.not_to run.with_params(2) }
  it { is_expected.to run.with_params(2).and_return(4) }
  it { is_expected.to run.with_params(2).and_return('4') }
  it { is_expected.to run.with_params(2).and_return(a_value > 3) }
  it { is_expected.to run.with_params(2).and_return(a_value > 4) }
  it { is_expected.to run.with_params(2).and_return(kind_of(Integer)) }
  it { is_expected.to run.with_params(2).and_raise_error(ArgumentError) }
  it { is_expected.to run.with_params('2').and_raise_error(ArgumentError, /expects an Integer value, got String/) }
  it { is_expected.to run.with_params('2').and_raise_error(/expects a String/) }
  it { is_expected.to run.with_params('2').and_raise_error(IOError) }
end

describe 'demo::collect' do
  it { is_expected.to run.with_params([1, 2]).and_return('1+2') }
  it { is_expected.to run.with_params([1, 2]).and_return(/\A1\+/) }
  it { is_expected.to run.with_params([1, 2]).and_return(/\A2/) }
  it { is_expected.to run.with_params([1, 2]).with_lambda { |item| item + 1 }.and_return([2, 3]) }
  it { is_expected.to run.with_params([1, 2]).with_lambda { |item| item }.and_return([2, 3]) }
  it { expect(subject.execute([3, 4])).to eq('3+4') }
  it { expect(call_function('demo::twice', 3)).to eq(6) }

  context 'with a mock' do
    before { allow(subject.func).to receive(:call_function).and_return('mocked') }

    it { is_expected.to run.with_params([1]).and_return('mocked') }
  end

  context 'after a mock' do
    it { is_expected.to run.with_params([1]).and_return('mocked') }
  end

  context 'with a break in a manifest' do
    let(:pre_condition) { 'notify { "n": message => demo::collect([1, 2, 3]) |$x| { if $x == 3 { break() } $x } }' }

    it { expect(-> { catalogue }).to contain_notify('n').with_message([1, 2]) }
  end
end

describe 'demo::append' do
  it { is_expected.to run.with_params([]) }
end

describe 'demo::absent' do
  it { is_expected.not_to be_nil }
  it { is_expected.to run.and_raise_error(ArgumentError) }
end

describe 'demo_old' do
  it { is_expected.to run.with_params('a').and_return('old a') }
  it { is_expected.to run.with_params(nil).and_return('old ') }
  it { is_expected.to run.with_params.and_raise_error(Puppet::ParseError, 'demo_old(): nothing given') }
  it { is_expected.to run.with_params.and_raise_error(Puppet::ParseError, 'nothing given') }
  it { is_expected.to run.with_params('variable').and_return('grey') }

  context 'with a mock on the scope' do
    before { allow(scope).to receive(:lookupvar).with('colour').and_return('blue') }

    it { is_expected.to run.with_params('variable').and_return('blue') }
  end
end

describe 'create_resources' do
  context 'once it has run' do
    before { subject.execute('notify', 'made' => { 'message' => 'here' }) }

    it { expect(-> { catalogue }).to contain_notify('made').with_message('here') }
  end

  context 'in the next example' do
    it { expect(-> { catalogue }).to contain_notify('made') }
  end
end
