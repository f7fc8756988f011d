# frozen_string_literal: true

module Puppet
  module Pops
    # Hiera's ways to merge.
    class MergeStrategy
      NOT_FOUND = Object.new.freeze

      class << self
        def strategy(given)
          return given if given.is_a?(MergeStrategy)

          new(given.is_a?(Symbol) ? given.to_s : given || 'first')
        end

        def strategy_keys = %i[first hash unique deep]
        def merge(higher, lower, given) = strategy(given).merge(higher, lower)
      end

      attr_reader :configuration

      def initialize(configuration)
        @configuration = configuration
      end

      def merge(higher, lower) = Bunraku::Native.merge_values(configuration, higher, lower)
    end
  end
end
