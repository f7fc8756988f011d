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

        def search(key, conditions = {})
          found = type_called(key.split('/').first).instances.map(&:to_resource)
          found.select { |state| conditions.all? { |name, value| state[name].to_s == value.to_s } }.sort_by(&:title)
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
