# frozen_string_literal: true

module RSpec::Puppet
  module ManifestMatchers
    # What `with` or, if negated, `without` says of one parameter. A nil value asks that it be unset, in either.
    Parameter = Struct.new(:name, :expected, :negated) do
      def holds_for?(actual)
        return actual.nil? if expected.nil?
        return expected.call(actual) == !negated if expected.is_a?(Proc)
        return false if actual.nil? || refused?

        fits?(expected, expected.is_a?(Array) && !actual.is_a?(Array) ? [actual] : actual) != negated
      end

      def description
        return "#{name} #{'un' if negated}defined" if expected.nil?
        return "#{name} #{'not ' if negated} supplied string" if name == :content && expected.is_a?(String)

        "#{name} #{negated ? '!' : '='}#{expected.is_a?(Regexp) ? '~' : '>'} #{expected.inspect}"
      end

      def complaint(actual)
        return "#{name} unset, but it is #{actual.inspect}" if expected.nil?
        return "#{name} other than #{expected.inspect}, which `without` cannot compare: use a Proc" if refused?

        verb = { Regexp => 'matching', Proc => 'accepted by' }.fetch(expected.class, 'set to')
        start = "#{name} #{'not ' if negated}#{verb}"
        return "#{start} #{expected.inspect}, but it is unset" if actual.nil?
        return "#{start} the text supplied" if diff?(actual)

        "#{start} #{expected.inspect}, but it is#{shown(actual)}"
      end

      def diff?(actual) = !negated && [expected, actual].all?(String) && (expected + actual).include?("\n")

      private

      def shown(actual)
        return " #{actual.inspect}" unless actual.is_a?(String) && actual.include?("\n")

        ":\n#{actual.scrub.gsub(/^/, '  | ').gsub("\r") { '\r' }}"
      end

      # The gem fails the first two whatever the value, and gets the third the wrong way round.
      def refused? = negated && (expected in Array | Hash | Sensitive)

      def fits?(wanted, actual)
        return wanted.call(actual) == true if wanted.is_a?(Proc)
        return false if actual.nil? && !wanted.nil?

        case wanted
        when Regexp then wanted.match?(actual.to_s)
        when Sensitive then wanted == actual
        when Hash then same_size?(wanted, actual, Hash) && wanted.all? { |key, item| fits?(item, actual[key]) }
        when Array then same_size?(wanted, actual, Array) && wanted.zip(actual).all? do |item, other|
                          fits?(item, other)
                        end
        else wanted.to_s == actual.to_s
        end
      end

      def same_size?(wanted, actual, kind) = actual.is_a?(kind) && actual.size == wanted.size
    end
  end
end
