# frozen_string_literal: true

module Bunraku
  module Agent
    # The catalog being applied, as types and providers see it.
    class Catalog
      # Edges can be added to the engine's graph, but not read back.
      class Graph
        def add_relationship(source, target, label = nil)
          refresh = label.is_a?(Hash) && label[:callback].to_s == 'refresh'
          Native.catalog_add_edge(Agent.id_of(source), Agent.id_of(target), refresh)
        end

        def add_edge(edge, target = nil, label = nil)
          target ? add_relationship(edge, target, label) : add_relationship(edge.source, edge.target, edge.label)
        end

        def vertices = Agent.catalog.resources
      end

      %w[name version environment classes tags catalog_uuid code_id].each do |field|
        define_method(field) { Native.catalog_header[field] }
      end

      def environment_instance = Puppet.lookup(:current_environment)
      def host_config? = true
      alias host_config host_config?
      def relationship_graph = Graph.new
      def container_of(resource) = resource.parent
      def inspect = '#<catalog>'

      # By type and title or alias, or by a reference.
      def resource(type, title = nil)
        Agent.resource(title.nil? ? Native.catalog_find(type.to_s) : Native.catalog_find(type.to_s, title.to_s))
      end

      # Types such as concat's ask once for each of their resources, so only what is new crosses over.
      def resources
        run, first_new, rows = Native.catalog_resources(@run, @resources&.size)
        @run = run
        @resources = @resources.to_a.first(first_new)
        rows.each_slice(3) { |id, type, title| @resources << Agent.resource(id, type, title) }
        @resources.dup
      end
      alias vertices resources

      def resource_refs = resources.map(&:ref)
      def resource_keys = resource_refs.map { |ref| ref.match(/\A(.*?)\[(.*)\]\z/m).captures }
      def add_resource(*added) = added.each { |resource| Native.catalog_add(Agent.id_of(resource)) }
      def alias(resource, name) = Native.catalog_alias(Agent.id_of(resource), Array(name).first.to_s)
      def create_resource(type, attributes) = Puppet::Type.type(type).new(attributes).tap { |made| add_resource(made) }
    end
  end
end
