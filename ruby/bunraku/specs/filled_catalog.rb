# frozen_string_literal: true

module Bunraku
  module Specs
    # Puppet::Resource::Catalog as a spec fills it, mostly to see what `autorequire` finds there. In a run the engine
    # does this part.
    module FilledCatalog
      include Agent::GraphQueries

      # The `relationship_graph` of such a catalog.
      Graph = Struct.new(:vertices, :edges) { include Agent::GraphQueries }

      def add_resource(*added)
        added.each do |resource|
          keys = aliases_of(resource)
          refuse_taken_title(resource)
          keys.each { |key| refuse_taken_alias(resource, key) }
          super(resource)
          keys.each { |key| aliases[key] = resource }
          resource.catalog = self if resource.respond_to?(:catalog=)
        end
      end

      def remove_resource(*removed)
        aliases.delete_if { |_, resource| removed.include?(resource) }
        super
      end

      def clear(*)
        [aliases, edges].each(&:clear)
        super
      end

      def alias(resource, name)
        key = [type_of(resource), Array(name)]
        refuse_taken_alias(resource, key)
        aliases[key] = resource
      end

      def resource(type, title = nil)
        reference = Puppet::Resource.new(type, title)
        super || aliases[[reference.type, [reference.title]]] ||
          (aliases[[reference.type, reference.uniqueness_key]] if reference.builtin_type?)
      end

      def edges = @edges ||= []
      def classes = @classes ||= []
      def add_class(*names) = classes.concat(names)
      def container_of(resource) = adjacent(resource, direction: :in).first
      def finalize = resources.grep(Puppet::Type).each(&:finish).then { self }
      def add_edge(edge, *ends) = @edges = edges + [ends.empty? ? edge : Puppet::Relationship.new(edge, *ends)]

      def to_ral
        Puppet::Resource::Catalog.new(name) do |ral|
          ral.add_resource(*resources.map { |one| one.is_a?(Puppet::Resource) ? one.copy_as_resource.to_ral : one })
        end
      end

      def relationship_graph(*)
        automatic = resources.product(Types::Relations::KINDS).flat_map { |one, kind| one.send(:"auto#{kind}", self) }
        found = (resources.flat_map(&:builddepends) + automatic).uniq { |edge| [edge.source.ref, edge.target.ref].sort }
        Graph.new(resources, found)
      end

      # The engine makes each resource anew, and native ones run no Ruby. It would do for real what a mock prevents.
      def apply(...)
        natives = resources.any? { |one| Types::Core.type?(one.type.to_s.downcase) }
        remade = resources.grep(Puppet::Type).flat_map { |one| [one, one.provider, *one.parameters.values] }.compact
        hidden = natives ? Isolation.stubs? : remade.any? { |part| Isolation.mocked?(part) }
        raise MissingAPI, 'Puppet::Resource::Catalog#apply with mocks' if hidden

        super
      end

      private

      def aliases = @aliases ||= {}
      def type_of(resource) = resource.ref[/\A[^\[]*/]

      def aliases_of(resource)
        return [] unless resource.is_a?(Puppet::Type) && resource.isomorphic?

        keys = [resource.uniqueness_key, *Array(resource[:alias]).map { |name| [name] }]
        (keys.uniq - [[resource.title]]).reject(&:none?).map { |key| [type_of(resource), key] }
      end

      # Specs match on the wording of these two.
      def refuse_taken_title(resource)
        return unless @members[resource.ref] || aliases[[type_of(resource), [resource.title]]]

        raise Puppet::Resource::Catalog::DuplicateResourceError,
              "Duplicate declaration: #{resource.ref} is already declared; cannot redeclare"
      end

      def refuse_taken_alias(resource, (type, values))
        other = aliases[[type, values]] || (@members["#{type}[#{values.first}]"] if values.size == 1)
        return if other.nil? || other.equal?(resource)

        raise ArgumentError,
              "Cannot alias #{resource.ref} to #{values.inspect}; resource #{[type, *values].inspect} already declared"
      end

      Puppet::Resource::Catalog.prepend(self)
    end
  end
end
