require 'spec_helper'

describe 'bigtop::site_file' do
  let(:title) { '/etc/site.xml' }
  let(:params) do
    { layers: [{ 'kept' => 1, 'dropped' => 2, 'list' => 'old' }, { 'dropped' => :undef, 'list' => %w[a <b] }] }
  end

  it { is_expected.to contain_file(title).with_content(%r{<name>kept</name>\s*<value>1</value>}) }
  it { is_expected.to contain_file(title).with_content(%r{<value>a,&lt;b</value>}) }
  it { is_expected.to contain_file(title).without_content(/dropped/) }
end
