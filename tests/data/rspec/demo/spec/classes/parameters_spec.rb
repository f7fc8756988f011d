require 'spec_helper'

describe 'demo' do
  it { is_expected.to contain_file('config').with(mode: '0644', 'path' => '/etc/demo/demo.conf') }
  it { is_expected.to contain_file('config').with(mode: '0600') }
  it { is_expected.not_to contain_file('config').with(mode: '0600') }
  it { is_expected.not_to contain_file('config').with(mode: '0644') }
  it { is_expected.to contain_file('config').with_owner(nil) }
  it { is_expected.to contain_file('config').with_mode(nil) }
  it { is_expected.to contain_file('config').with_mode }
  it { is_expected.to contain_file('config').with_owner('') }
  it { is_expected.to contain_file('config').with_content(/^port 80$/) }
  it { is_expected.to contain_file('config').with_content(/^port 81$/) }
  it { is_expected.to contain_file('config').with_content("greeting from the module\nport 80\n") }
  it { is_expected.to contain_file('config').with_content("greeting from the module\nport 80") }
  it { is_expected.to contain_file('config').with_content(->(text) { text.lines.size == 2 }) }
  it { is_expected.to contain_file('config').with_content(->(text) { text.lines.size == 3 }) }
  it { is_expected.to contain_file('config').with_content(->(text) { text =~ /port/ }) }
  it { is_expected.to contain_file('config').with_notify('Service[demo]') }
  it { is_expected.to contain_file('config').with_notify(['Service[demo]']) }
  it { is_expected.to contain_package('server').with_before(['File[/etc/demo]']) }
  it { is_expected.to contain_package('server').with_before('File[/etc/demo]') }
  it { is_expected.to contain_file('config').without_owner }
  it { is_expected.to contain_file('config').without_mode }
  it { is_expected.to contain_file('config').without_path }
  it { is_expected.to contain_file('config').without(%w[owner group]) }
  it { is_expected.to contain_file('config').without(%w[owner mode]) }
  it { is_expected.to contain_file('config').without_content(/port 81/) }
  it { is_expected.to contain_file('config').without_content(/port 80/) }
  it { is_expected.to contain_file('config').without_owner(/root/) }
  it { is_expected.to contain_file('config').without(mode: '0600') }
  it { is_expected.to contain_file('config').without(mode: '0644') }
  it { is_expected.to contain_exec('reload').without_path(['/usr/bin']) }
  it { is_expected.to contain_service('demo').only_with(ensure: :running, enable: 'true') }
  it { is_expected.to contain_service('demo').only_with(ensure: :running, enable: true, name: 'demo') }
  it { is_expected.to contain_service('demo').only_with(ensure: :running) }
  it { is_expected.to contain_service('demo').only_with_ensure('running').only_with_enable(true) }
  it { is_expected.to contain_service('demo').only_with_ensure('running') }
  it { is_expected.to contain_exec('reload').with_path(['/bin', /sbin/]) }
  it { is_expected.to contain_exec('reload').with_path(%w[/sbin /bin]) }
  it { is_expected.to contain_exec('reload').with_path(%w[/bin]) }
  it { is_expected.to contain_file('/etc/demo/secret').with_content(sensitive('hidden')) }
  it { is_expected.to contain_file('/etc/demo/secret').with_content(sensitive(/hid/)) }
  it { is_expected.to contain_file('/etc/demo/secret').with_content(sensitive('other')) }
  it { is_expected.to contain_file('/etc/demo/secret').with_content('hidden') }
  it { is_expected.to contain_file('/etc/demo/secret').with_content(/hidden/) }
  it { is_expected.to contain_file('config').with_mode(sensitive('0644')) }
  it { is_expected.to contain_notify('later').with_message('a-b') }
  it { is_expected.to contain_class('demo').with_port(80).without_extra }

  {
    'a hash' => { 'a' => [1, :b], c: { 'd' => :undef } }, 'a dollar' => '$x ${y} \\ "', 'nil' => nil, 'undef' => :undef
  }.each do |label, value|
    context "with #{label}" do
      let(:params) { { extra: value } }

      it { is_expected.to contain_notify('extra').with_message('a' => [1, 'b'], 'c' => { 'd' => nil }) }
      it { is_expected.to contain_notify('extra').with_message('a' => [1, 'b']) }
      it { is_expected.to contain_notify('extra').with_message('$x ${y} \\ "') }
      it { is_expected.to contain_notify('extra').with_message('nil') }
      it { is_expected.to contain_notify('extra').without_message }
    end
  end

  context 'with a reference and a secret' do
    let(:params) { { extra: sensitive('key'), require: ref('Notify', 'first') } }
    let(:pre_condition) { ['notify { "first": }', nil] }
    let(:post_condition) { 'notify { "last": message => $demo::port }' }

    it { is_expected.to contain_notify('extra').with_message(sensitive('key')).that_requires('Notify[first]') }
    it { is_expected.to contain_notify('last').with_message(80) }
  end
end
