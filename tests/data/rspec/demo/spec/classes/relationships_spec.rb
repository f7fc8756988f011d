require 'spec_helper'

describe 'demo' do
  it { is_expected.to contain_package('server').that_comes_before('File[/etc/demo]') }
  it { is_expected.to contain_file('/etc/demo').that_requires('Package[server]') }
  it { is_expected.to contain_file('/etc/demo').that_comes_before('Package[server]') }
  it { is_expected.to contain_package('server').that_requires('File[/etc/demo]') }
  it { is_expected.to contain_package('server').that_notifies('File[/etc/demo]') }
  it { is_expected.to contain_file('/etc/demo').that_subscribes_to('Package[server]') }
  it { is_expected.to contain_file('config').that_notifies('Service[demo]') }
  it { is_expected.not_to contain_file('config').that_notifies('Service[demo]') }
  it { is_expected.to contain_service('demo').that_subscribes_to('File[/etc/demo/demo.conf]') }
  it { is_expected.to contain_service('demo').that_requires('File[config]') }
  it { is_expected.to contain_exec('reload').that_subscribes_to('Service[demo]') }
  it { is_expected.to contain_exec('reload').that_requires('Service[demo]') }
  it { is_expected.to contain_file('config').that_notifies('Exec[reload]') }
  it { is_expected.to contain_file('config').that_notifies(['Service[demo]', 'Package[server]']) }
  it { is_expected.to contain_file('config').that_notifies('Service[absent]') }
  it { is_expected.to contain_file('config').that_requires('File[/etc/demo]') }
  it { is_expected.to contain_file('config').that_requires('Package[server]') }
  it { is_expected.to contain_notify('site one').that_requires('Package[server]') }
  it { is_expected.to contain_package('server').that_comes_before('Notify[site one]') }
  it { is_expected.to contain_notify('later').that_requires('Package[server]') }
  it { is_expected.to contain_demo_key('first').that_requires('File[/etc/demo/secret]') }
  it { is_expected.to contain_demo_key('first').that_notifies('Service[demo]') }
  it { is_expected.to contain_demo_key('first').that_requires('File[config]') }
end
