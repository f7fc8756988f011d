# frozen_string_literal: true

require_relative 'graph'

module Bunraku
  module Agent
    # The catalog being applied, as types and providers see it.
    # As a graph, its edges lead from each container to what is in it.
    class Catalog < Puppet::Resource::Catalog
      include GraphQueries

      %w[name version environment classes catalog_uuid code_id].each do |field|
        define_method(field) { Native.catalog_header[field] }
      end

      def tag_names = Native.catalog_header['tags']
      def client_version = Puppet.version
      def apply(*) = raise(Puppet::Error, 'this catalog is being applied already')
      def relationship_graph = Graph.new
      def container_of(resource) = resource.parent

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

      def edges
        rows = Native.catalog_containments
        return @edges if rows == @containments

        @containments = rows
        @edges = rows.each_slice(2).map { |ids| Puppet::Relationship.new(*ids.map { |id| Agent.resource(id) }) }
      end

      def remove_resource(*) = raise(Puppet::Error, 'a resource cannot be removed from the catalog being applied')
      def add_resource(*added) = added.each { |resource| Native.catalog_add(Agent.id_of(resource)) }
      def alias(resource, name) = Native.catalog_alias(Agent.id_of(resource), Array(name).first.to_s)
    end
  end
end
