# frozen_string_literal: true

require 'rspec/expectations'

# What the suites of OpenStack's modules assume, as of its release 2026.1.
module OSDefaults
  OPENSTACK_FACTS = {
    os_service_default: '<SERVICE DEFAULT>', os_workers: 2, os_workers_heat_engine: 2, os_workers_keystone: 4
  }.freeze
  SYSTEMS = { 'CentOS' => '9', 'Ubuntu' => '24.04', 'Debian' => '13' }.freeze

  def self.get_facts(more = {}) = OPENSTACK_FACTS.merge({ puppetversion: Puppet.version, concat_basedir: '/dne' }, more)

  def self.get_supported_os
    SYSTEMS.map { |name, release| { 'operatingsystem' => name, 'operatingsystemrelease' => [release] } }
  end
end

# Providers that hold exactly these properties, in any order.
RSpec::Matchers.define :have_array_of_instances_hash do |expected|
  match do |providers|
    properties = providers.map { |provider| provider.instance_variable_get(:@property_hash) }
    properties.size == expected.size && properties.all? { |found| expected.include?(found) }
  end
end

# Each pattern must match a line of its own.
RSpec::Matchers.define :include_regexp do |patterns|
  match do |text|
    unmatched = [patterns].flatten
    (text.is_a?(Array) ? text : text.split("\n")).each do |line|
      index = unmatched.index { |pattern| line.match(pattern) }
      unmatched.delete_at(index) if index
    end
    unmatched.empty?
  end
end
