# frozen_string_literal: true

module Puppet::Util::Package::Version
  # ">=1.2 <2", for any class of versions.
  class Range
    class ValidationFailure < ArgumentError; end

    # One comparison.
    class Simple
      def initialize(version)
        @version = version
      end

      def include?(version) = version.public_send(self.class::OPERATOR, @version)
      def to_s = "#{self.class::OPERATOR.delete_prefix('==')}#{@version}"
    end

    KINDS = { Gt: '>', GtEq: '>=', Lt: '<', LtEq: '<=', Eq: '==' }.to_h do |name, operator|
      kind = const_set(name, Class.new(Simple))
      kind.const_set(:OPERATOR, operator)
      [operator.delete_prefix('=='), kind]
    end.freeze

    # Comparisons that must all hold.
    class MinMax
      def initialize(*limits)
        @limits = limits
      end

      def include?(version) = @limits.all? { |limit| limit.include?(version) }
      def to_s = @limits.join(' ')
      def to_gem_version = @limits.join(', ')
    end

    def self.parse(text, version_class)
      raise ValidationFailure, "#{text.inspect} is no range of versions" unless text.is_a?(String) && text.match?(/\S/)

      limits = text.split.map do |clause|
        operator, version = clause.match(/\A([<>=]*)(.+)/).captures
        kind = KINDS[operator] or raise ValidationFailure, "a range has no operator '#{operator}'"
        kind.new(version_class.parse(version))
      end
      limits.one? ? limits.first : MinMax.new(*limits)
    end
  end
end
