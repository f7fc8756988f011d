# frozen_string_literal: true

require 'bunraku_spec_setup'
require 'voxpupuli/test/facts'

RSpec.configure do |config|
  config.facter_implementation = 'rspec'
  config.facterdb_string_keys = false
  config.after(:suite) { RSpec::Puppet::Coverage.report! }
end

Puppet::Util::Log.level = :debug if ENV['DEBUG']
