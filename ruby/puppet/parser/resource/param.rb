# frozen_string_literal: true

module Puppet
  module Parser
    class Resource
      # One `name => value`. If it came from a resource, setting its value changes that resource.
      class Param
        attr_accessor :name, :source, :file, :line, :add
        attr_reader :value

        def initialize(name:, value: nil, resource: nil, **origin)
          @name = name.to_sym
          @value = value
          @resource = resource
          origin.each { |field, given| public_send(:"#{field}=", given) }
        end

        def value=(value)
          @value = value
          @resource&.set_parameter(name, value)
        end

        def to_s = "#{name} => #{value}"
      end
    end
  end
end
