# frozen_string_literal: true

require 'rspec-puppet-facts'

module Voxpupuli
  module Test
    # Methods that suites call from anywhere.
    module Facts
      SERVICE_PROVIDERS = {
        'archlinux' => 'systemd', 'darwin' => 'launchd', 'debian' => 'systemd', 'freebsd' => 'freebsd',
        'gentoo' => 'openrc', 'openbsd' => 'openbsd', 'redhat' => 'systemd', 'suse' => 'systemd', 'windows' => 'windows'
      }.freeze
      STDLIB_PATHS = {
        puppet_environmentpath: '/etc/puppetlabs/code/environments', puppet_vardir: '/opt/puppetlabs/puppet/cache',
        root_home: '/root'
      }.freeze

      def self.service_provider(os)
        family = os['family'].downcase
        family == 'suse' && os['release']['major'].to_i < 12 ? 'redhat' : SERVICE_PROVIDERS.fetch(family, 'init')
      end

      # Below the top, the names of facts are strings.
      def self.overlay(base, changes)
        changes.each do |name, value|
          base[name] = value.is_a?(Hash) ? overlay(base.fetch(name, {}), value.transform_keys(&:to_s)) : value
        end
        base
      end

      private

      # A copy of the facts, with changes at any depth.
      def override_facts(facts, **changes) = Facts.overlay(RspecPuppetFacts.copy(facts), changes)

      # Adds the custom facts of well-known modules that this one depends on.
      def add_mocked_facts! = add_facts_for_metadata(RspecPuppetFacts.metadata)

      def add_facts_for_metadata(metadata)
        metadata.to_h['dependencies'].to_a.each do |dependency|
          case normalize_module_name(dependency['name'])
          when 'puppetlabs/stdlib' then add_stdlib_facts
          when %r{\A(puppet|camptocamp)/systemd\z}
            add_custom_fact(:systemd, ->(_, facts) { facts[RspecPuppetFacts.key(:service_provider)] == 'systemd' })
          end
        end
      end

      def add_stdlib_facts
        STDLIB_PATHS.each { |name, path| add_custom_fact(name, path) }
        add_custom_fact(:service_provider, ->(_, facts) { Facts.service_provider(facts[RspecPuppetFacts.key(:os)]) })
      end

      def normalize_module_name(name) = name&.sub('-', '/')
    end
  end
end

Object.include(RspecPuppetFacts, Voxpupuli::Test::Facts)
