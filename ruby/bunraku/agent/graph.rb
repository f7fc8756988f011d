# frozen_string_literal: true

module Bunraku
  module Agent
    # Questions about a graph, for a class with `vertices` and `edges`.
    module GraphQueries
      def each_edge(&) = edges.each(&)
      def size = vertices.size
      def directed? = true
      def vertex?(vertex) = vertices.any? { |other| other.equal?(vertex) }
      def edges_between(source, target) = edges_at(source, :out).select { |edge| edge.target.equal?(target) }
      def edge?(source, target) = edges_between(source, target).any?
      def direct_dependents_of(vertex) = adjacent(vertex, direction: :out)
      def direct_dependencies_of(vertex) = adjacent(vertex, direction: :in)
      def dependents(vertex) = tree_from_vertex(vertex, :out).keys
      def dependencies(vertex) = tree_from_vertex(vertex, :in).keys
      def downstream_from_vertex(vertex) = dependents(vertex).to_h { |other| [other, 1] }
      def upstream_from_vertex(vertex) = dependencies(vertex).to_h { |other| [other, 1] }

      def leaves(vertex, direction = :out)
        tree_from_vertex(vertex, direction).keys.select { |other| edges_at(other, direction).empty? }
      end

      def matching_edges(event, source = nil)
        edges_at(source || event.resource, :out).select { |edge| edge.match?(event.name) }
      end

      # The options are `direction`, and `type: :edges`.
      def adjacent(vertex, options = {})
        direction = options[:direction] || :out
        found = edges_at(vertex, direction)
        return found if options[:type] == :edges

        found.map(&(direction == :out ? :target : :source)).uniq
      end

      # Yields each vertex that can be reached, once for each of its neighbours.
      def walk(start, direction)
        seen = { start => true }.compare_by_identity
        queue = [start]
        while (vertex = queue.shift)
          adjacent(vertex, direction:).each do |other|
            yield vertex, other
            queue << other unless seen[other]
            seen[other] = true
          end
        end
      end

      # By vertex, the one from which it is reached.
      def tree_from_vertex(start, direction = :out)
        {}.tap { |tree| walk(start, direction) { |from, to| tree[to] = from } }
      end

      private

      def edges_at(vertex, direction)
        all = edges
        @index = { out: all.group_by(&:source), in: all.group_by(&:target) } unless @indexed.equal?(all)
        @indexed = all
        @index[direction][vertex].to_a
      end
    end

    # `catalog.relationship_graph`: the engine's graph. Edges can be added to it, but not removed.
    class Graph
      include GraphQueries

      # The start or the end of a class or a defined resource, between which its contents lie.
      Whit = Struct.new(:prefix, :container) do
        def name = prefix + container.sub(/\A./, &:downcase)
        def type = :whit
        def title = name
        def ref = "Whit[#{name}]"
        alias_method :to_s, :container
      end

      # By DependencyGraph::Role.
      WHIT_PREFIXES = [nil, 'Admissible_', 'Completed_'].freeze
      REFRESH = { event: :ALL_EVENTS, callback: :refresh }.freeze

      def add_relationship(source, target, label = nil)
        refresh = label.is_a?(Hash) && label[:callback].to_s == 'refresh'
        Native.catalog_add_edge(Agent.id_of(source), Agent.id_of(target), refresh)
        @edges += [Puppet::Relationship.new(source, target, label)] if @edges
      end

      def add_edge(edge, target = nil, label = nil)
        target ? add_relationship(edge, target, label) : add_relationship(edge.source, edge.target, edge.label)
      end

      def vertices = Agent.catalog.resources.grep_v(Types::ComponentProxy) | edges.map(&:source) | edges.map(&:target)
      def edges = @edges ||= Native.catalog_edges&.each_slice(5)&.map { |row| edge_from(*row) } || declared_edges

      private

      def edge_from(source, source_role, target, target_role, refresh)
        Puppet::Relationship.new(vertex(source, source_role), vertex(target, target_role), (REFRESH if refresh))
      end

      def vertex(id, role)
        return Agent.resource(id) if role.zero?

        (@whits ||= {})[[id, role]] ||= Whit.new(WHIT_PREFIXES[role], Agent.resource(id).ref)
      end

      # Until the engine has built its graph, which is after `generate` and the automatic relationships.
      def declared_edges = Agent.catalog.resources.flat_map(&:builddepends)
    end
  end
end
