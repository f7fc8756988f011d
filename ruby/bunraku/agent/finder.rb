# frozen_string_literal: true

module Bunraku
  module Agent
    # `Puppet::Resource.indirection`: the state of resources on this machine, asked for as "type/title".
    module Finder
      class << self
        def find(key, _options = {})
          name, title = key.split('/', 2)
          type = type_called(name)
          listed = type.instances.find { |resource| resource.name == title } if listable?(type)
          (listed || unlisted(type, title)).to_resource
        end

        def search(request, conditions = {})
          name, title = request.split('/', 2)
          listed = type_called(name).instances.select { |resource| title.to_s.empty? || resource.name == title }
          found = listed.map(&:to_resource)
          found.select { |state| conditions.all? { |key, value| state[key].to_s == value.to_s } }.sort_by(&:title)
        end

        # Applies one resource at once. Gives its new state, and the report.
        def save(resource, _key = nil, _options = {})
          report = Puppet::Resource::Catalog.new { |catalog| catalog.add_resource(resource) }.apply.report
          [resource.to_ral.to_resource, report]
        end

        private

        def type_called(name) = Puppet::Type.type(name) || raise(Puppet::Error, "there is no resource type '#{name}'")
        def listable?(type) = !Types::Core.type?(type.name.to_s)

        def unlisted(type, title)
          return type.new(name: title, audit: 'all') unless listable?(type)

          type.new(name: title).tap { |resource| type.properties.each { |property| resource.newattr(property) } }
        end
      end
    end
  end
end
