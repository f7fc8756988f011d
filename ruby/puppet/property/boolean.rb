# frozen_string_literal: true

require_relative '../coercion'

module Puppet
  class Property
    # A property whose value becomes true or false.
    class Boolean < Property
      def unsafe_munge(value) = Coercion.boolean(value)
    end
  end
end
