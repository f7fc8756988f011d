require 'spec_helper'

describe 'demo' do
  it { is_expected.to contain_file('config') }
  it { is_expected.to contain_file('/etc/demo/demo.conf') }
  it { is_expected.to contain_file('/etc/demo/') }
  it { is_expected.to contain_file('absent') }
  it { is_expected.to contain_service('daemon') }
  it { is_expected.not_to contain_file('absent') }
  it { is_expected.not_to contain_file('config') }
  it { is_expected.to create_class('demo') }
  it { is_expected.to create_class('demo::code') }
  it { is_expected.to create_class('::demo') }
  it { is_expected.to contain_demo__site('one') }
  it { is_expected.to contain_demo__site('two') }
  it { is_expected.to contain_package('demo-server') }
  it { is_expected.to contain_notify('virtual') }
  it { is_expected.to contain_notify('exported') }
  it { expect(exported_resources).to contain_notify('exported') }
  it { expect(exported_resources).to contain_notify('virtual') }
  it { expect(exported_resources).to contain_notify('extra') }
  it { is_expected.to include_class('demo') }
  it { is_expected.to include_class('demo::code') }
  it { is_expected.to have_file_resource_count(3) }
  it { is_expected.to have_file_resource_count(2) }
  it { is_expected.not_to have_file_resource_count(3) }
  it { is_expected.to have_demo__site_resource_count(1) }
  it { is_expected.to have_class_count(1) }
  it { is_expected.to have_class_count(3) }
  it { is_expected.to have_resource_count(12) }
  it { is_expected.to have_resource_count(13) }
  it { is_expected.to have_unique_values_for_all('file', 'path') }
  it { is_expected.to have_unique_values_for_all('file', 'mode') }
  it { expect(catalogue.resource('file', 'config').send(:parameters)[:mode]).to eq('0644') }
  it { expect(catalogue.resource('File[/etc/demo]')[:path]).to eq('/etc/demo') }
  it { expect(catalogue.resource('file', '/etc/demo/secret')[:content]).to eq('hidden') }
  it { expect(catalogue.resource('file', 'config').tags).to include('demo') }
  it { expect(catalogue.resources.map(&:ref)).to include('Service[demo]') }
  it { expect(catalogue.to_ral.resource('service', 'demo')[:ensure]).to eq(:running) }
end
