# frozen_string_literal: true

module Puppet
  module Pops
    module Types
      class PSensitiveType
        # A value that must not be shown.
        class Sensitive
          include Bunraku::Crossing

          class << self
            # Whether `to_s` has been called.
            attr_accessor :made_placeholder
          end

          def initialize(value)
            @value = value
          end

          def unwrap = @value

          def to_s
            Sensitive.made_placeholder = true
            'Sensitive [value redacted]'
          end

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
