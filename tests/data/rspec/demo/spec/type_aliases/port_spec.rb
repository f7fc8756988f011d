require 'spec_helper'

describe 'Demo::Port' do
  it { is_expected.to allow_value(80) }
  it { is_expected.to allow_value('80') }
  it { is_expected.to allow_values(1, 65_535) }
  it { is_expected.to allow_values(1, 65_536) }
  it { is_expected.not_to allow_value(0) }
  it { is_expected.not_to allow_value(1) }
end
