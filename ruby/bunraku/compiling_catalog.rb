# frozen_string_literal: true

module Bunraku
  # `scope.catalog`: what has been declared so far, virtual resources included.
  class CompilingCatalog
    def name = Native.node_name
    def environment = environment_instance.to_s
    def environment_instance = Puppet::Node::Environment.current
    def classes = Native.classes
    def tags = Puppet::Util::TagSet.new(Native.catalog_tags)
    def tagged?(*names) = Native.catalog_tags.intersect?(names.map { |name| name.to_s.downcase })

    def resources = Native.resources.map { |id| Compilation.resource(id) }
    alias vertices resources
    def resource_keys = resources.map { |resource| [resource.type, resource.title] }
    def resource_refs = resources.map(&:ref)

    def resource(type, title = nil)
      type, title = Puppet::Resource.type_and_title(type, title)
      Compilation.resource(Native.find_resource(type, title == :main ? '' : title.to_s))
    end

    # Nothing contains such a resource, and an instance of a defined type is not evaluated: see `compiler.add_resource`.
    def add_resource(*added) = added.each { |resource| resource.attach(nil) }
    def remove_resource(*removed) = removed.each { |given| resource(given.ref)&.detach }
    def add_edge(container, member) = Native.contain_resource(container.id, member.id)

    def inspect = '#<Puppet::Resource::Catalog>'
  end
end
