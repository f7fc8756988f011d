# frozen_string_literal: true

# Facter's API for custom facts. Core and external facts are native, and so is the weighing of all three kinds: `value`
# asks the program, which comes back to Bunraku::CustomFacts for the facts that `add` has defined.
module Facter
  VERSION = '4.3.0'

  # Running commands.
  module Core
    Bunraku.autoloads(self, 'facter/core', Aggregate: 'aggregate', Execution: 'execution')
  end

  # Facts and their resolutions. Modules put their own helpers here too.
  module Util
    Bunraku.autoloads(self, 'facter/util', Fact: 'fact', Resolution: 'resolution')
  end

  class << self
    def version = VERSION
    def add(name, options = {}, &) = define_fact(name).tap { |fact| fact.add(options, &) }

    def define_fact(name, _options = {}, &definition)
      Bunraku::CustomFacts.define(name).tap { |fact| fact.instance_eval(&definition) if definition }
    end

    def value(name) = Bunraku::CustomFacts.fresh_value(name) { Bunraku::Native.fact(name.to_s) }

    def fact(name)
      # Asking for the value is what loads the fact files.
      known = !value(name).nil?
      Bunraku::CustomFacts.find(name) || (Util::Fact.new(name) if known)
    end

    alias [] fact

    def to_hash = Bunraku::Native.all_facts
    def list = to_hash.keys.sort
    def each(&) = to_hash.each(&)

    # Custom facts are resolved again when next asked for. Core facts keep their values for the whole run.
    def flush = Bunraku::CustomFacts.facts.each_value(&:flush)
    alias clear flush
    alias reset flush

    # Every fact is loaded when it is first asked for.
    def loadfacts = nil

    def debugging? = Puppet[:debug] ? true : false
    def debug(message) = Puppet.debug("Facter: #{message}")
    def warn(message) = Puppet.warning("Facter: #{message}")
    def debugonce(message) = (debug(message) if first_time?(message))
    def warnonce(message) = (warn(message) if first_time?(message))

    def log_exception(exception, message = nil)
      Puppet.err("Facter: #{message.nil? || message == :default ? exception.message : message}")
    end

    private

    def first_time?(message) = Puppet::Util::Warnings.first_time?([Facter, message])
  end
end
