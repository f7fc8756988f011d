# frozen_string_literal: true

module Puppet
  module Pops
    module Types
      # Whatever a manifest can iterate over.
      module Iterable
        def self.on(value, _infer_elements = nil) = (Iterator.new(value) if Bunraku::Native.iterable?(value))

        def self.asserted_iterable(caller, value, _infer_elements = nil)
          on(value) or raise ArgumentError, "#{caller.class.name}(): cannot iterate over #{value.class}"
        end
      end

      # One pass over an iterable value.
      class Iterator
        include Bunraku::Crossing
        include Enumerable
        include Iterable

        def initialize(source)
          @source = source
          @position = 0
        end

        # `break()` in a manifest's lambda raises StopIteration.
        def each(&block)
          return elements.each unless block

          elements.each(&block)
        rescue StopIteration
          self
        end

        def reverse_each(&block) = Iterator.new(elements.reverse).then { |all| block ? all.each(&block) : all }

        def step(stride, &block)
          chosen = Iterator.new(elements.each_slice(stride).map(&:first))
          block ? chosen.each(&block) : chosen
        end

        def element_type = TypeCalculator.infer(elements).element_type
        def size = elements.size
        def hash_style? = Bunraku::Native.iterates_pairs?(@source)
        def unbounded? = false
        def native_form = ['value', @source]

        def next
          raise StopIteration, 'the iteration has ended' if @position >= size

          elements[(@position += 1) - 1]
        end

        private

        def elements = @elements ||= Bunraku::Native.elements(@source)
      end
    end
  end
end
