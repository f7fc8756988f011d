# frozen_string_literal: true

module Puppet
  # An attribute with a state on the machine. The engine asks it to read that state, compare it, change it and word
  # the change. Modules override each of those steps and read @should, which is always an array.
  class Property < Parameter
    autoload :Boolean, "#{__dir__}/property/boolean"
    autoload :Ensure, "#{__dir__}/property/ensure"
    autoload :KeyValue, "#{__dir__}/property/keyvalue"
    autoload :List, "#{__dir__}/property/list"
    autoload :OrderedList, "#{__dir__}/property/ordered_list"

    ENSURE_EVENTS = { present: 'created', absent: 'removed' }.freeze
    private_constant :ENSURE_EVENTS

    class << self
      attr_accessor :unmanaged
      attr_writer :idempotent

      def idempotent = @idempotent != false
      def array_matching = @array_matching || :first

      def array_matching=(mode)
        raise ArgumentError, 'array_matching must be :first or :all' unless %w[first all].include?(mode.to_s)

        @array_matching = mode.to_sym
      end

      def value_name(value) = value_collection.match?(value)&.name
      def value_option(name, option) = value_collection.value(name)&.send(option)

      # Allows a value. The block, if any, is how the property reaches it.
      def newvalue(name, options = {}, &block)
        allowed = value_collection.newvalue(name, options, &block)
        define_method(allowed.method, &block) if block && allowed.method
        allowed
      end
    end

    attr_reader :shouldorig
    attr_writer :noop

    def match_all? = self.class.array_matching == :all
    def idempotent? = self.class.idempotent
    def noop = @resource.noop?
    def value = should

    def value=(values)
      self.should = values
    end

    def should
      return unless @should

      match_all? ? @should.map { |wanted| unmunge(wanted) } : unmunge(@should.first)
    end

    def should=(values)
      @shouldorig = values.is_a?(Array) ? values : [values]
      @shouldorig.each { |value| validate(value) }
      @should = @shouldorig.map { |value| munge(value) }
    end

    def unsafe_validate(value)
      super
      validate_features_per_value(value)
    end

    def validate_features_per_value(value)
      needed = option_for(value, :required_features)
      return if needed.nil? || provider.satisfies?(Array(needed))

      raise ArgumentError, "#{name} => #{value} needs a provider with the features #{Array(needed).join(', ')}, " \
                           "and #{provider.class.name} is not one"
    end

    def retrieve = provider.send(name)
    def safe_insync?(current) = @should ? insync?(current) : true
    def property_matches?(current, wanted) = current == wanted || current == wanted.to_s

    def insync?(current)
      return true if @should.empty?
      return @should.any? { |wanted| property_matches?(current, wanted) } unless match_all?

      current.is_a?(Array) && (current == @should || current == @should.map(&:to_s))
    end

    # Compares as if `wanted` had been declared. Nil if the type's own comparison cannot cope.
    def insync_values?(wanted, current)
      declared = @should
      @should = wanted
      insync?(current)
    rescue StandardError
      nil
    ensure
      @should = declared
    end

    def sync = set(should)

    def set(value)
      action = option_for(value, :method)
      return run_action(action, value) if action && respond_to?(action)

      block = option_for(value, :block)
      block ? instance_eval(&block) : call_provider(value)
    end

    def call_provider(value)
      raise Error, "#{@resource.class.name} has no provider to set #{name}" unless provider
      raise Error, "the provider #{provider.class.name} cannot set #{name}" unless provider.respond_to?(:"#{name}=")

      provider.send(:"#{name}=", value)
    end

    def is_to_s(value) = self.class.format_value_for_display(value)
    def should_to_s(value) = self.class.format_value_for_display(value)

    def change_to_s(current, wanted)
      return "defined '#{name}' as #{should_to_s(wanted)}" if current == :absent
      return "undefined '#{name}' from #{is_to_s(current)}" if [:absent, [:absent]].include?(wanted)

      "#{name} changed #{is_to_s(current)} to #{should_to_s(wanted)}"
    end

    def event_name
      wanted = should
      self.class.value_option(wanted, :event) ||
        (name == :ensure ? :"#{@resource.type}_#{ENSURE_EVENTS.fetch(wanted, 'changed')}" : :"#{name}_changed")
    end

    def event(options = {})
      @resource.event(name: event_name, desired_value: should, property: self, source_description: path, **options)
    end

    private

    def option_for(value, option)
      allowed = self.class.value_name(value)
      self.class.value_option(allowed, option) if allowed
    end

    def run_action(action, value)
      send(action)
    rescue Error
      raise
    rescue StandardError => e
      raise ResourceError, "cannot make #{name} '#{value}': #{e.message}", e.backtrace
    end
  end
end
