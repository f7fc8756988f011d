# frozen_string_literal: true

require_relative '../coercion'

module Puppet
  class Parameter
    # A parameter whose value becomes true or false.
    class Boolean < Parameter
      def self.initvars
        super
        newvalues(*Coercion.boolean_values)
      end

      def unsafe_munge(value) = Coercion.boolean(value)
    end
  end
end
