# frozen_string_literal: true

require 'puppet'
require 'rspec-puppet'
require 'puppetlabs_spec_helper/puppetlabs_spec_helper'

RSpec.configure do |config|
  config.before { Puppet::Util::Log.newdestination(Puppet::Test::LogCollector.new(@logs = [])) }
end
