require 'spec_helper'

describe 'demo_key' do
  let(:title) { 'a' }

  it { is_expected.to be_valid_type.with_parameters(%i[name file]).with_properties(:size).with_features(:rotation) }
  it { is_expected.to be_valid_type.with_parameters(:size) }
  it { is_expected.to be_valid_type.with_properties(:file) }
  it { is_expected.to be_valid_type.with_features(:escrow) }
  it { is_expected.to be_valid_type.with_provider(:tool) }
  it { is_expected.to be_valid_type.with_provider(:other) }
  it { is_expected.to be_valid_type.with_set_attributes(size: 'small') }
  it { is_expected.to be_valid_type.with_set_attributes(size: 'huge') }
end
