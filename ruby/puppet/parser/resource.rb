# frozen_string_literal: true

module Puppet
  module Parser
    # A resource of the catalog that is being compiled. The program holds its parameters, so it is never out of date.
    class Resource < Puppet::Resource
      Native = Bunraku::Native
      RELATIONSHIPS = %i[before require notify subscribe].freeze
      private_constant :Native, :RELATIONSHIPS

      Bunraku.autoloads(self, 'puppet/parser/resource', Param: 'param')

      class << self
        # The face of a resource that the program has.
        def wrap(id) = allocate.tap { |resource| resource.send(:stand_for, id) }
        def relationship_parameter?(name) = RELATIONSHIPS.include?(name)
      end

      attr_reader :id

      # Makes a resource that is in no catalog until it is added to one.
      def initialize(type, title, attributes) # rubocop:disable Lint/MissingSuper
        scope = attributes[:scope] or raise ArgumentError, 'a new resource needs a :scope'
        stand_for(Native.make_resource(scope.id, *Resource.type_and_title(type, title).map(&:to_s)))
        @detached = { virtual: false, exported: false }
        attributes.except(:scope, :source, :strict, :kind, :environment, :parameters).each do |field, value|
          public_send(:"#{field}=", value)
        end
        attributes[:parameters]&.each { |parameter| set_parameter(parameter) }
      end

      def [](name) = name.to_s == 'title' ? title : Native.resource_parameter(@id, name.to_s)

      def set_parameter(name, value = nil)
        return set_parameter(name.name, name.value) if name.is_a?(Param)

        Native.set_resource_parameter(@id, name.to_s, value)
      end
      alias []= set_parameter

      def delete(name) = parameters[name.to_sym].tap { Native.unset_resource_parameter(@id, name.to_s) }

      def to_hash
        Native.resource_parameters(@id).to_h do |name, value|
          [name.to_sym, value.is_a?(Array) && RELATIONSHIPS.include?(name.to_sym) ? value.flatten.compact : value]
        end
      end

      def parameters
        given = to_hash.keys.to_h { |name| [name, self[name]] }.compact
        given.to_h { |name, value| [name, Param.new(name:, value:, resource: self)] }
      end

      def eachparam(&) = parameters.each_value(&)
      def name = self[:name] || title
      def path = to_s
      def file = @file || Native.resource_location(@id)[0]
      def line = @line || Native.resource_location(@id)[1]
      def scope = Bunraku::Compilation.scope(Native.resource_scope(@id))
      def source = scope&.source
      def catalog = Bunraku::Compilation.current.catalog
      def virtual = @detached ? @detached[:virtual] : Native.resource_virtual?(@id)
      def exported = @detached ? @detached[:exported] : Native.resource_exported?(@id)
      def evaluated? = Native.resource_evaluated?(@id)
      alias evaluated evaluated?
      def isomorphic? = !builtin_type? || resource_type.isomorphic?
      def tag_names = Native.resource_tags(@id)
      def tag(*names) = Native.tag_resource(@id, names)
      def tag_if_valid(name) = (tag(name) if name.is_a?(String) && valid_tag?(name))
      def merge_tags_from(other) = tag(other.tags.to_a)
      def to_ral = copy_as_resource.to_ral

      def virtual=(value)
        change_form(virtual: value, exported:)
      end

      def exported=(value)
        change_form(virtual: value || virtual, exported: value)
      end

      def file=(path)
        Native.set_resource_location(@id, @file = path.to_s, line.to_i) if path
      end

      def line=(number)
        Native.set_resource_location(@id, file.to_s, @line = number.to_i) if number
      end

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

      # These two are behind the `add_resource` and `remove_resource` of the compiler and its catalog.
      def attach(container_scope)
        form = { virtual:, exported: }
        @id = Native.attach_resource(@id, container_scope&.id)
        @detached = nil
        change_form(**form)
        Bunraku::Compilation.current.resources_by_id[@id] = self
      end

      def detach
        @detached = { virtual:, exported: }
        Native.detach_resource(@id)
      end

      private

      def stand_for(id)
        @id = id
        @type, title = Native.describe_resource(id)
        @title = @type == 'Class' && title == 'main' ? :main : title
        @sensitive_parameters = []
      end

      def change_form(**form)
        @detached &&= form
        Native.set_resource_form(@id, form[:virtual], form[:exported])
      end
    end
  end
end
