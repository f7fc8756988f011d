# frozen_string_literal: true

require 'rspec-puppet-facts'

module Simp
  # SIMP's `on_supported_os`, whose facts have symbols for names at every depth. They come from the files of the gem
  # simp-rspec-puppet-facts if it is installed, and otherwise from the usual places.
  module RspecPuppetFacts
    def on_supported_os(options = {})
      supported = options[:supported_os] || ::RspecPuppetFacts.meta_supported_os
      systems = ::RspecPuppetFacts::System.list(supported, Array(options[:hardwaremodels] || 'x86_64'))
      RspecPuppetFacts.facts_of(systems).transform_values do |facts|
        facts = symbolize_keys(facts).merge(options[:extra_facts].to_h, { puppetversion: Puppet.version })
        facts[:lsbmajdistrelease] = facts.dig(:os, :release, :major) unless ENV['SIMP_FACTS_lsb'] == 'no'
        facts.merge(options[:extra_facts_immutable].to_h)
      end
    end

    def symbolize_keys(hash)
      hash.to_h do |key, value|
        [key.is_a?(String) ? key.to_sym : key, value.is_a?(Hash) ? symbolize_keys(value) : value]
      end
    end

    class << self
      def facts_of(systems)
        found = recorded.empty? ? ::RspecPuppetFacts.facts_of(systems, Facter.version) : recorded_facts(systems)
        found.select { |label, _| chosen?(label) }
      end

      private

      def chosen?(label)
        patterns = ENV.fetch('SIMP_FACTS_OS', '').split(/[ ,]+/)
        patterns.empty? || patterns.any? { |pattern| pattern.match?(/all/i) || label.match?(pattern) }
      end

      # The gem's files for this release of Facter, or else for the one before, by their labels.
      def recorded
        @recorded ||= begin
          release = FacterDB::Files.numbers(Facter.version).first(2)
          _, paths = FacterDB::Files.of_gem('simp-rspec-puppet-facts').find { |version, _| (version <=> release) <= 0 }
          paths.to_a.to_h { |path| [File.basename(path, '.facts'), path] }
        end
      end

      def label_of(system)
        name = system.name.downcase.tr(' ', '_')
        return [name, system.release, system.hardware].join('-') if system.release

        recorded.keys.select { |label| label.start_with?(name) }.max || name
      end

      def recorded_facts(systems)
        chosen = systems.select { |system| chosen?(label_of(system)) }
        known, missing = chosen.partition { |system| recorded.key?(label_of(system)) }
        ::RspecPuppetFacts.report_missing(missing)
        known.map { |system| label_of(system) }
             .to_h { |label| [label, ::RspecPuppetFacts.copy(FacterDB::Files.read(recorded[label]))] }
      end
    end
  end
end
