# frozen_string_literal: true

require 'rspec-puppet-facts'
require 'puppet-openstack_spec_helper/defaults'

Object.include(RspecPuppetFacts)
OSDefaults::OPENSTACK_FACTS.each { |name, value| add_custom_fact(name, value) }
