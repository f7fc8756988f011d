# frozen_string_literal: true

module Puppet
  module Pops
    module Types
      class PSensitiveType
        # A value that must not be shown.
        class Sensitive
          include Bunraku::Crossing

          def initialize(value)
            @value = value
          end

          def unwrap = @value
          def to_s = 'Sensitive [value redacted]'
          def inspect = "#<#{self}>"
          def ==(other) = other.is_a?(Sensitive) && @value.eql?(other.unwrap)
          alias eql? ==
          def hash = @value.hash
          def native_form = ['sensitive', @value]
        end
      end
    end
  end
end
