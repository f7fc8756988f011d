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

      # What `arguments` gives for a parameter that has a default. Puppet has the syntax tree there.
      Default = Struct.new(:parameter)

      attr_reader :type, :name, :module_name, :file, :line, :parent

      def initialize(type, name, module_name, location, parent = nil)
        @type = type.to_sym
        @name = name
        @module_name = module_name
        @file, @line = location
        @parent = parent && "::#{parent}"
      end

      def arguments
        Bunraku::Native.definition_parameters(type == :hostclass, name).to_h do |parameter, has_default|
          [parameter, (Default.new(parameter) if has_default)]
        end
      end

      def valid_parameter?(name) = name.to_s == 'name' || arguments.key?(name.to_s) || Puppet::Type.metaparam?(name)
      def namespace = type == :hostclass ? name : name.rpartition('::').first
      def parent_type(_scope = nil) = parent && Type.find_hostclass(parent)
      def child_of?(other) = !parent.nil? && (parent_type == other || parent_type.child_of?(other))

      def ==(other) = other.is_a?(Type) && [type, name] == [other.type, other.name]
      def to_s = name
    end
  end
end
