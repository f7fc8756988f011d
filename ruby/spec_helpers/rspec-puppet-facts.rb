# frozen_string_literal: true

require 'deep_merge'
require 'facter'
require 'facterdb'
require 'puppet'
require 'rspec/core'
require_relative 'rspec-puppet-facts/system'

# The interface of the rspec-puppet-facts gem.
module RspecPuppetFacts
  CustomFact = Struct.new(:value, :options) do
    def for?(label)
      only, except = options.values_at(:confine, :exclude)
      (!only || Array(only).include?(label)) && !Array(except).include?(label)
    end
  end

  # A new Hash from labels such as debian-12-x86_64 to facts. The options are :supported_os, :hardwaremodels and
  # :facterversion.
  def on_supported_os(options = {})
    version = (options[:facterversion] || RSpec.configuration.default_facter_version).to_s
    unless version.match?(/\A\d+(\.\d+)+\z/)
      raise ArgumentError, ":facterversion must be like '4.10' or '4.10.0', not '#{version}'"
    end

    supported = options[:supported_os] || RspecPuppetFacts.meta_supported_os
    RspecPuppetFacts.facts_of(System.list(supported, Array(options[:hardwaremodels] || 'x86_64')), version)
  end

  # A value that can be called gets the label and the facts so far. The options are :confine, :exclude and :merge_facts.
  def add_custom_fact(name, value, options = {}) = RspecPuppetFacts.register_custom_fact(name, value, options)

  def stringify_keys(hash) = hash.to_h { |key, value| [key.to_s, value.is_a?(Hash) ? stringify_keys(value) : value] }

  class << self
    attr_reader :custom_facts

    def facts_of(systems, version)
      prefix = spec_facts_os_filter.to_s
      found = systems.select { |system| system.may_start_with?(prefix) }.to_h { |one| [one, find(one, version)] }
      report_missing(found.reject { |_, facts| facts }.keys)
      labelled = found.values.compact.to_h.select { |label, _| label.start_with?(prefix) }
      report_unmatched(prefix) if labelled.empty? && !prefix.empty?
      labelled.to_h do |label, packed|
        facts = Marshal.load(packed).transform_keys { |name| key(name) } # rubocop:disable Security/MarshalLoad
        [label, with_custom_facts(label, facts.merge!(copy(common_facts)))]
      end
    end

    def register_custom_fact(name, value, options)
      (@custom_facts ||= {})[key(name)] = CustomFact.new(value, options)
    end

    def with_custom_facts(label, facts)
      custom_facts&.each do |name, fact|
        next unless fact.for?(label)

        value = copy(fact.value.respond_to?(:call) ? fact.value.call(label, facts) : fact.value)
        fact.options[:merge_facts] ? facts.deep_merge!({ name => value }) : facts[name] = value
      end
      facts
    end

    # The facts that come from the program under test, and not from the node.
    def common_facts
      @common_facts ||= {
        rubysitedir: RbConfig::CONFIG['sitelibdir'], rubyversion: RUBY_VERSION, puppetversion: Puppet.version,
        implementation: (Puppet.implementation if Puppet.respond_to?(:implementation)), augeasversion: augeas_version
      }.compact.transform_keys { |name| key(name) }
    end

    def metadata
      @metadata ||= JSON.parse(File.read(metadata_file, encoding: 'bom|utf-8'))
    rescue Errno::ENOENT
      raise "there is no #{metadata_file} in #{Dir.pwd}: add one, or give on_supported_os the option supported_os"
    end

    def meta_supported_os
      supported = metadata['operatingsystem_support']
      supported.is_a?(Array) ? supported : raise("#{metadata_file} has no list 'operatingsystem_support'")
    end

    # A fact's name as the suite spells it.
    def key(name) = RSpec.configuration.facterdb_string_keys ? name.to_s : name.to_sym
    def copy(value) = Marshal.load(Marshal.dump(value))
    def metadata_file = 'metadata.json'
    def spec_facts_os_filter = ENV.fetch('SPEC_FACTS_OS', nil)
    def spec_facts_strict? = ENV['SPEC_FACTS_STRICT'] == 'yes'
    def warning(message) = warn("Warning: #{message}")
    def reset = @custom_facts = @common_facts = @metadata = nil

    # Each is named once, however many specs ask for it.
    def report_missing(systems)
      unreported = systems.map(&:to_s) - (@reported ||= [])
      return if unreported.empty?

      @reported.concat(unreported)
      warning("no examples run for #{unreported.join(', ')}: there are no facts. Install a facterdb that has them, " \
              'or name a directory of .facts files in FACTERDB_SEARCH_PATHS')
    end

    private

    def report_unmatched(prefix)
      warning("SPEC_FACTS_OS=#{prefix} leaves on_supported_os no system") unless @unmatched
      @unmatched = true
    end

    # The label and the packed facts, or nil.
    def find(system, version)
      request = [system, version, spec_facts_strict?, ENV.select { |name| name.start_with?('FACTERDB_') }]
      (@found ||= {}).fetch(request) do
        facts = system.facts(version)
        os = facts && facts['os']
        @found[request] = os && ["#{os['name'].downcase}-#{os.dig('release', 'major')}-#{os['hardware']}",
                                 Marshal.dump(facts)]
      end
    end

    def augeas_version
      require 'augeas'
      Augeas.open(nil, nil, Augeas::NO_MODL_AUTOLOAD) { |augeas| augeas.get('/augeas/version') }
    rescue LoadError
      nil
    end
  end
end

RSpec.configure do |config|
  config.add_setting :default_facter_version, default: Facter.version
  config.add_setting :facterdb_string_keys, default: false
end
