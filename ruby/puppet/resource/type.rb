# frozen_string_literal: true

module Puppet
  class Resource
    # A class, defined type or node of the manifests. The class itself stands for `known_resource_types`.
    class Type
      class << self
        def find_hostclass(name) = from(Bunraku::Native.find_class(name.to_s))
        alias hostclass find_hostclass

        def find_definition(name) = find_resource_type(name)&.then { |found| found if found.type == :definition }
        alias definition find_definition

        # A type with providers is of the sort :builtin.
        def find_resource_type(name) = from(Bunraku::Native.find_resource_type(name.to_s))

        private

        def from(description) = description && new(*description)
      end

      attr_reader :type, :name, :module_name, :file, :line

      def initialize(type, name, module_name, location)
        @type = type.to_sym
        @name = name
        @module_name = module_name
        @file, @line = location
      end

      def ==(other) = other.is_a?(Type) && [type, name] == [other.type, other.name]
      def to_s = name
    end
  end
end
