# frozen_string_literal: true

module RSpec::Puppet
  module TypeAliasMatchers
    # `allow_value`: the alias takes each of the values.
    class AllowValue
      def initialize(values)
        @values = values
      end

      def matches?(subject)
        @errors = @values.filter_map do |value|
          subject.call(value) && nil
        rescue ::Puppet::Error => e
          e
        end
        @errors.empty?
      end

      def description = "match value#{'s' unless @values.one?} #{@values.map(&:inspect).join(', ')}"
      def failure_message = ["expected that the type alias would #{description}", *@errors.map(&:message)].join("\n  ")
      def failure_message_when_negated = "expected that the type alias would not #{description}, but it does"
    end
  end
end
