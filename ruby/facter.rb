# frozen_string_literal: true

# Facter's API for custom facts. Core and external facts are native, and so is the weighing of all three kinds: `value`
# asks the program, which comes back to Bunraku::CustomFacts for the facts that `add` has defined.
module Facter
  VERSION = Bunraku::Native.release.last || '4.3.0'

  class ResolveCustomFactError < StandardError; end

  # Running commands.
  module Core
    Bunraku.autoloads(self, 'facter/core', Aggregate: 'aggregate', Execution: 'execution')
  end

  # Facts and their resolutions. Modules put their own helpers here too.
  module Util
    Bunraku.autoloads(self, 'facter/util', Fact: 'fact', FileHelper: 'file_helper', Resolution: 'resolution')
  end

  @switches = {}

  class << self
    def version = VERSION
    def add(name, options = {}, &) = define_fact(name).tap { |fact| fact.add(options, &) }

    def define_fact(name, options = {}, &definition)
      fact = Bunraku::CustomFacts.define(name)
      fact.options.merge!(options)
      fact.instance_eval(&definition) if definition
      fact
    end

    def value(name)
      known = Bunraku::CustomFacts.fresh_value(name) { Bunraku::Native.fact(name.to_s) }
      known.nil? && search_external_path.any? ? Bunraku::Native.plain_fact(name.to_s, search_external_path) : known
    end

    def core_value(name) = Bunraku::Native.plain_fact(name.to_s, [])

    def fact(name)
      # Asking for the value is what loads the fact files.
      known = !value(name).nil?
      Bunraku::CustomFacts.find(name) || (Util::Fact.new(name) if known)
    end

    alias [] fact

    def to_hash = Bunraku::Native.all_facts.merge(Bunraku::CustomFacts.fresh_values)
    def list = to_hash.keys.sort
    def each(&) = to_hash.each(&).then { self }

    # Takes a command line of Facter's, of which only the names of facts count.
    def resolve(arguments)
      names = arguments.split.grep_v(/\A-/)
      names.empty? ? to_hash : names.to_h { |name| [name, value(name)] }
    end

    # Custom facts are resolved again when next asked for. Core facts keep their values for the whole run.
    def flush = Bunraku::CustomFacts.facts.each_value(&:flush)
    alias clear flush
    alias reset flush

    # Every fact is loaded when it is first asked for.
    def loadfacts = nil

    def search_path = @search_path ||= []
    def search_external_path = @search_external_path ||= []
    def search_external(directories) = search_external_path.replace(search_external_path | directories.map(&:to_s))

    def search(*directories)
      added = directories.map(&:to_s) - search_path
      search_path.concat(added)
      added.each { |directory| Bunraku::CustomFacts.load_directory(directory) }
    end

    def debugging? = @switches.fetch(:debugging) { Puppet::Util::Log.sendlevel?(:debug) }
    def debugging(wanted) = @switches[:debugging] = wanted
    def trace? = @switches.fetch(:trace) { Puppet[:trace] }
    def trace(wanted) = @switches[:trace] = wanted
    def sequential? = true
    def enable_sequential = nil
    def on_message(&listener) = @listener = listener

    def debug(message) = say(:debug, :debug, message)
    def warn(message) = say(:warning, :warn, message)
    def clear_messages = Puppet::Util::Warnings.forget
    def debugonce(message) = (debug(message) if first_time?(message))
    def warnonce(message) = (warn(message) if first_time?(message))

    def log_exception(exception, message = nil)
      lines = [message.nil? || message == :default ? exception.message : message, *(exception.backtrace if trace?)]
      say(:err, :error, lines.join("\n"))
    end

    private

    def say(level, own_level, message)
      @listener ? @listener.call(own_level, message.to_s) : Puppet.public_send(level, "Facter: #{message}")
      nil
    end

    def first_time?(message) = Puppet::Util::Warnings.first_time?([Facter, message])
  end
end
