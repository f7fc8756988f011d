require 'spec_helper'

describe 'demo::site' do
  let(:title) { ["it's", 'two'] }
  let(:params) { { options: { port: 1 } } }

  it { is_expected.to contain_notify("site it's").with_message('port' => 1) }
  it { is_expected.to contain_notify('site two').with_message('port' => 2) }
  it { is_expected.to have_notify_resource_count(2) }
end
