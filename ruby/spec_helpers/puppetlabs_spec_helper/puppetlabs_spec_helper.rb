# frozen_string_literal: true

require 'rspec/core'

module PuppetlabsSpec
  FIXTURE_DIR = 'spec/fixtures' unless const_defined?(:FIXTURE_DIR)
end

%w[files fixtures matchers puppet_internals].each { |part| require "puppetlabs_spec_helper/puppetlabs_spec/#{part}" }

RSpec.configure do |config|
  config.extend PuppetlabsSpec::Files
  config.extend PuppetlabsSpec::Fixtures
  config.include PuppetlabsSpec::Fixtures
  config.after { PuppetlabsSpec::Files.cleanup }
end
