# frozen_string_literal: true

module Bunraku
  module Specs
    # `catalogue`. The program keeps the resources, and each crosses over when a spec first asks for it.
    class Catalog < Puppet::Resource::Catalog
      include Enumerable

      def initialize(input, exported: false)
        super(input.node)
        @input = input
        @exported = exported
        @resources = {}
        @found = {}
      end

      def exports = @exports ||= Catalog.new(@input, exported: true)

      # By title or `alias`. Unlike a relationship, this does not find a resource by its namevar.
      def resource(type, title = nil)
        found, name = search(type, title)
        found if found&.called?(name) && !(found.class? && title.to_s.start_with?('::'))
      end

      def resolve(reference) = search(reference.to_s, nil).first

      def resource_refs = (@resource_refs ||= ask(:spec_references)).dup
      def resources = Array.new(resource_refs.size) { |id| at(id) }
      def each(&) = resources.each(&)
      def size = resource_refs.size
      def classes = resumed { Native.classes }
      def tag_names = resumed { Native.catalog_tags }
      def tags_of(id) = ask(:spec_tags, id)

      # The classes, defined resources and stages around a resource, at any depth.
      def containers_of(resource)
        found = [resource]
        found.each { |member| found.concat(ask(:spec_containers, member.id).map { |id| at(id) } - found) }
        found.drop(1)
      end

      def container_of(resource) = containers_of(resource).first

      # The references that count for the coverage of a module's specs, or nil if this catalog has given them already.
      def take_coverable(name, directories)
        return if @covered.equal?(RSpec::Puppet::Coverage.instance)

        @covered = RSpec::Puppet::Coverage.instance
        ask(:spec_coverable, name, directories)
      end

      # Has each resource checked by its type, and raises what Puppet would for a bad one. Gives the dependency cycles.
      def validate
        failure, cycles = @validation ||= resumed { Native.spec_validate(Pretence.windows?) }
        failure ? Failure.raise_as_puppet(*failure) : cycles
      end

      # What the type of `resource` adds to one of its relationship metaparameters.
      def related_automatically(resource, metaparameter)
        return [] if @exported || !resource.builtin_type?

        validate
        found = (@automatic ||= {})[resource.id] ||=
          resumed { Native.spec_automatic_relationships(Pretence.windows?, resource.id) }
        found.filter_map { |name, id| at(id) if name == metaparameter.name }
      end

      def to_ral
        @validation = nil
        validate
        Agent.catalog
      end

      private

      def search(type, title)
        @found[[type, title]] ||= begin
          type, title = Puppet::Resource.type_and_title(type, title)
          [at(ask(:spec_find, type, title == :main ? '' : title.to_s)), title.to_s]
        end
      end

      def at(id) = id && (@resources[id] ||= Resource.new(self, id, *ask(:spec_resource, id)))
      def ask(question, *arguments) = resumed { Native.public_send(question, @exported, *arguments) }

      def resumed
        Compiles.resume(@input)
        yield
      end
    end
  end
end
