# frozen_string_literal: true

module RSpec::Puppet
  # Puppet code, as the value of a parameter.
  class RawString
    def initialize(code)
      @code = code
    end

    def inspect = @code
  end

  # A Sensitive value that shows itself, and that equals any other with the same content or a match for its pattern.
  class Sensitive < ::Puppet::Pops::Types::PSensitiveType::Sensitive
    def sensitive? = true
    def inspect = "Sensitive(#{unwrap.inspect})"
    alias to_s inspect

    def ==(other)
      return false unless other.respond_to?(:unwrap)

      unwrap.is_a?(Regexp) ? other.unwrap.is_a?(String) && unwrap.match?(other.unwrap) : unwrap == other.unwrap
    end
  end

  # Ruby values as Puppet code.
  module Code
    class << self
      def attributes(values) = values.map { |name, value| "#{name} => #{of(value)}" }.join(', ')

      def of(value)
        case value
        when Hash then "{ #{value.map { |key, item| "#{of(key)} => #{of(item)}" }.join(', ')} }"
        when Array then "[ #{value.map { |item| of(item) }.join(', ')} ]"
        when :undef, :default then value.name
        # So nil becomes the bare word `nil`, which is a string, and suites count on that.
        else (value.is_a?(Symbol) ? value.name : value).inspect.gsub('$') { '\\$' }
        end
      end

      def title(given)
        return "[#{given.map { |one| title(one) }.join(', ')}]" if given.is_a?(Array)

        given.include?("'") ? given.inspect : "'#{given}'"
      end
    end
  end
end
