# frozen_string_literal: true

module Puppet
  module Parser
    # A resource of the catalog that is being compiled. It holds nothing itself, so it is never out of date.
    class Resource < Puppet::Resource
      Native = Bunraku::Native
      RELATIONSHIPS = %i[before require notify subscribe].freeze
      private_constant :Native, :RELATIONSHIPS

      Param = Struct.new(:name, :value)

      def initialize(id)
        raise ArgumentError, 'Ruby code must declare resources with create_resources' unless id.is_a?(Integer)

        type, title = Native.describe_resource(id)
        super(type, type == 'Class' && title == 'main' ? :main : title)
        @id = id
      end

      def [](name) = name.to_s == 'title' ? title : Native.resource_parameter(@id, name.to_s)

      def set_parameter(name, value)
        Native.set_resource_parameter(@id, name.to_s, value)
      end
      alias []= set_parameter

      def to_hash
        Native.resource_parameters(@id).to_h do |name, value|
          [name.to_sym, value.is_a?(Array) && RELATIONSHIPS.include?(name.to_sym) ? value.flatten.compact : value]
        end
      end

      def parameters = to_hash.filter_map { |name, _| [name, Param.new(name, self[name])] unless self[name].nil? }.to_h
      def eachparam(&) = parameters.each_value(&)
      def name = self[:name] || title
      def file = Native.resource_location(@id)[0]
      def line = Native.resource_location(@id)[1]
      def scope = Bunraku::Compilation.scope(Native.resource_scope(@id))
      def source = scope&.source
      def catalog = Bunraku::Compilation.current.catalog
      def virtual = Native.resource_virtual?(@id)
      def exported = Native.resource_exported?(@id)
      def evaluated? = Native.resource_evaluated?(@id)
      def tag_names = Native.resource_tags(@id)
      def tag(*names) = Native.tag_resource(@id, names)

      def resource_type
        definitions = Puppet::Resource::Type
        if class?
          definitions.find_hostclass(title == :main ? '' : title)
        else
          definitions.find_definition(type) || super
        end
      end

      # A resource has the tags of its container, though the catalog lists them only at the end.
      def raw_tagged?(names)
        container = scope&.resource
        super || (!container.nil? && !equal?(container) && container.raw_tagged?(names))
      end
    end
  end
end
