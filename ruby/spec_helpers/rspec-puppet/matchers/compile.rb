# frozen_string_literal: true

module RSpec::Puppet
  module ManifestMatchers
    # `compile`: the catalog compiles, its types accept every resource, and it has no cycle.
    class Compile
      # A relationship with a resource that is missing fails in any case.
      def with_all_deps = self
      def and_raise_error(expected) = tap { @expected = expected }

      def matches?(subject)
        @error = nil
        @cycles = []
        @cycles = ManifestMatchers.catalog_of(subject).validate
        @cycles.empty? && @expected.nil?
      rescue ::Puppet::Error => e
        @error = e
        @expected.is_a?(Regexp) ? @expected.match?(e.message) : @expected == e.message
      end

      def description
        return 'compile into a catalogue without dependency cycles' if @expected.nil?

        "fail to compile and raise #{@expected.is_a?(Regexp) ? 'an error matching' : 'the error'} #{@expected.inspect}"
      end

      def failure_message
        return "dependency cycles found: #{@cycles.join('; ')}" if @cycles.any?
        return "expected that the catalogue would #{description}, but it compiles" unless @error

        return "error during compilation: #{diagnostic}" unless @expected

        "expected that the catalogue would #{description}, but the error is: #{@error.message}\n\n#{diagnostic}"
      end

      def failure_message_when_negated = "expected that the catalogue would not #{description}, but it does"

      private

      def diagnostic = (@error.cause.is_a?(Bunraku::Specs::Failure) ? @error.cause : @error).message
    end
  end
end
