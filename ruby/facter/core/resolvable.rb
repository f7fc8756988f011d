# frozen_string_literal: true

module Facter
  module Core
    # What both kinds of resolution have: conditions, a weight, a time limit, and rules for what a value may be.
    class Resolvable
      attr_accessor :name, :timeout
      attr_reader :fact

      def initialize(name, fact)
        @name = name
        @fact = fact
        @confines = []
      end

      def options(given)
        unknown = given.keys - %i[name value timeout weight fact_type file]
        raise ArgumentError, "a resolution has no option #{unknown.first.inspect}" if unknown.any?

        given.each { |option, value| instance_variable_set(:"@#{option}", value) }
      end

      def has_weight(weight) = tap { @weight = weight }
      def weight = @weight || @confines.size
      def limit = @timeout || 0
      def on_flush(&action) = @on_flush = action
      def flush = @on_flush&.call
      def suitable? = @confines.all?(&:call)

      # Takes a hash from facts to allowed values, a fact's name and a block that judges its value, or just a block.
      def confine(subject = nil, &test)
        if subject.is_a?(Hash)
          subject.each do |name, allowed|
            patterns = [allowed].flatten(1).map { |one| folded(one) }
            confine(name) { |value| patterns.any? { |pattern| [value].any?(pattern) } }
          end
        elsif test
          @confines << -> { passes?(subject, test) }
        end
      end

      def value
        return normalized(resolve_value) unless limit.positive?

        require 'timeout'
        Timeout.timeout(limit) { normalized(resolve_value) }
      rescue EncodingError, *(Timeout::Error if limit.positive?) => e
        Facter.log_exception(e, "a resolution of '#{fact.name}' gave no value: #{e.message}")
        nil
      end

      private

      def value_of(name) = Facter.value(name)
      def folded(value) = value.is_a?(Symbol) || value.is_a?(String) ? value.to_s.downcase : value

      def passes?(name, test)
        return test.call unless name

        value = folded(value_of(name))
        !value.nil? && test.call(value)
      rescue StandardError => e
        Facter.debug("a condition of '#{fact.name}' failed: #{e.message}")
        false
      end

      def normalized(value)
        case value
        when nil, true, false, Integer, Float then value
        when String, Symbol then valid_text(value.to_s)
        when Array then value.map { |item| normalized(item) }
        when Hash then value.to_h { |key, item| [normalized(key), normalized(item)] }
        else time_text(value)
        end
      end

      def valid_text(text)
        text.encode(Encoding::UTF_8).tap do |utf8|
          raise EncodingError, 'the text is not UTF-8' unless utf8.valid_encoding?
        end
      end

      def time_text(value)
        require 'time'
        value.respond_to?(:iso8601) ? value.iso8601 : raise(EncodingError, "a fact cannot hold a #{value.class}")
      end
    end
  end
end
