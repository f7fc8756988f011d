require 'spec_helper'

%w[web.example.com other.example.com].each do |name|
  describe name do
    it { is_expected.to contain_notify('web').with_message('web') }
  end
end
