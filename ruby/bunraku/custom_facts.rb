# frozen_string_literal: true

module Bunraku
  # The facts that Ruby has defined, as the program's fact gatherer sees them.
  module CustomFacts
    @facts = {}

    class << self
      attr_reader :facts

      def find(name) = @facts[name.to_s.downcase]
      def names = @facts.keys

      # The gatherer knows only the facts that fact files define. One that a provider adds later is resolved here.
      def define(name)
        @facts[name.to_s.downcase] ||= Facter::Util::Fact.new(name).tap { |fact| fact.flush unless @waiting }
      end

      def load_files(paths)
        # An agent gathers its facts afresh after a run, for resubmit_facts.
        @facts.clear if @loaded
        @loaded = true
        @waiting = paths.dup
        load_file(@waiting.shift) until @waiting.empty?
      ensure
        @waiting = nil
      end

      # The value and its weight.
      def resolve(name, least_weight) = find(name)&.resolve(least_weight)

      # The block gives the gatherer's answer, which holds unless the fact has been flushed.
      def fresh_value(name)
        load_early(name) if @waiting
        value = find(name)&.value_since_flush
        value.nil? ? yield : value
      end

      # The facts that have been defined or flushed since the gatherer's answer.
      def fresh_values = @facts.transform_values(&:value_since_flush).compact
      def load_directory(path) = Dir.glob('*.rb', base: path).each { |name| load_file(File.join(path, name)) }

      # "(file:line)" for the innermost frame that is not ours.
      def location_of(exception)
        frame = exception.backtrace&.find { |line| !line.start_with?(ROOT, '<internal:') }
        frame ? " (#{frame[/\A.*?:\d+/]})" : ''
      end

      # Gives the error that it has logged, or nil.
      def load_file(path)
        load path
        nil
      rescue ScriptError, StandardError, SystemExit => e
        Facter.log_exception(e, "cannot load #{path}: #{e.message}#{location_of(e)}")
        e
      end

      private

      # A file that asks for a fact while it loads cannot wait for the file of that name to have its turn.
      def load_early(name)
        wanted, others = @waiting.partition { |path| File.basename(path, '.rb').casecmp?(name.to_s) }
        @waiting.replace(others)
        wanted.each { |path| load_file(path) }
      end
    end
  end
end
