# frozen_string_literal: true

module Facter
  module Util
    # A fact and the ways to resolve it.
    class Fact
      attr_reader :name, :options

      def initialize(name, options = {})
        @options = options.dup
        @name = name.to_s.downcase.to_sym
        @resolutions = []
      end

      def initialize_copy(original)
        super
        @options = @options.dup
        @resolutions = @resolutions.dup
        @fresh = nil
      end

      def value = Facter.value(name)
      def add(options = {}, &) = define_resolution(nil, options, &)
      def resolution(name) = name && @resolutions.find { |known| known.name == name }

      def define_resolution(name, options = {}, &definition)
        chosen = resolution(name) || new_resolution(name, options[:type])
        chosen.options(options.except(:type))
        chosen.instance_eval(&definition) if definition
        chosen
      rescue StandardError => e
        report('define', e)
      end

      def flush
        @resolutions.each(&:flush)
        @flushed = true
        @fresh = nil
      end

      def value_since_flush = (resolve_once(0) if @flushed)
      def resolve_once(least_weight) = ((@fresh ||= [resolve(least_weight)]).first unless @resolving)

      # The first value that a suitable resolution gives, heaviest first. An error ends the search.
      def resolve(least_weight)
        @resolving = true
        ranked(least_weight).each do |candidate|
          value = candidate.value if candidate.suitable?
          return value unless value.nil?
        end
        nil
      rescue ScriptError, StandardError, SystemExit => e
        report('resolve', e)
      ensure
        @resolving = false
      end

      private

      def new_resolution(name, type)
        kind = { simple: Resolution, aggregate: Core::Aggregate }.fetch(type || :simple) do
          raise ArgumentError, "the type of a resolution is :simple or :aggregate, not #{type.inspect}"
        end
        kind.new(name, self).tap { |created| @resolutions << created }
      end

      def ranked(least_weight)
        heavy = @resolutions.select { |resolution| resolution.weight >= least_weight }
        heavy.sort_by.with_index { |resolution, position| [-resolution.weight, position] }
      end

      def report(action, error)
        location = Bunraku::CustomFacts.location_of(error)
        Facter.log_exception(error, "cannot #{action} the fact '#{name}': #{error.message}#{location}")
        nil
      end
    end
  end
end
