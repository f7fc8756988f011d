require 'puppetlabs_spec_helper/module_spec_helper'
require 'rspec-puppet-facts'

RSpec.configure do |config|
  config.extend RspecPuppetFacts
  config.default_facts = { bigtop_service_manager: 'systemd' }
end
