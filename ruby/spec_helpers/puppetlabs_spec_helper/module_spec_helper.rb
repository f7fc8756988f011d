# frozen_string_literal: true

require 'bunraku_spec_setup'
require 'puppetlabs_spec_helper/puppet_spec_helper'

def param_value(catalogue, type, title, name) = catalogue.resource(type, title).send(:parameters)[name.to_sym]

# Expects a file to have each of these lines, in any order.
def verify_contents(catalogue, title, lines)
  present = param_value(catalogue, 'file', title, :content).split("\n")
  expect(lines.uniq & present).to match_array(lines.uniq)
end

RSpec.configure do |config|
  config.module_path = [config.module_path, ENV.fetch('MODULEPATH', nil)].compact.join(':')
  config.strict_variables = ENV['STRICT_VARIABLES'] != 'no'
end
