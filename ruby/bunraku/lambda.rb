# frozen_string_literal: true

module Bunraku
  # A manifest's lambda, as the block of a Ruby function.
  class Lambda < Proc
    class << self
      def wrap(id, count, required, repeats)
        sorts = Array.new(count) { |position| position < required ? :req : :opt }
        sorts[-1] = :rest if repeats
        new { |*arguments| Native.call_lambda(id, arguments) }.tap { |block| block.parameters = sorts.zip }
      end

      # A block that Ruby gives to a function: itself, its number of parameters, and the fewest and most arguments.
      def describe(block)
        return unless block

        sorts = block.parameters.map(&:first).select { |sort| %i[req opt rest].include?(sort) }
        [block, sorts.size, sorts.count(:req), (sorts.size unless sorts.include?(:rest))]
      end
    end

    attr_accessor :parameters

    def parameter_count = parameters.size

    def arity
      required = parameters.count([:req])
      required == parameters.size ? required : -(required + 1)
    end
  end
end
