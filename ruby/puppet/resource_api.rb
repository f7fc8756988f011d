# frozen_string_literal: true

require_relative 'resource_api/type_definition'
require_relative 'resource_api/attributes'
require_relative 'resource_api/resource'

module Puppet
  # Types that are described by a hash, with a provider that gets and sets hashes. Each becomes an ordinary type whose
  # properties change nothing; the provider hears of all changes at once, when the resource is flushed.
  module ResourceApi
    autoload :BaseContext, "#{__dir__}/resource_api/base_context"
    autoload :PuppetContext, "#{__dir__}/resource_api/base_context"
    autoload :SimpleProvider, "#{__dir__}/resource_api/simple_provider"

    module_function

    def register_type(definition)
      described = TypeDefinition.new(definition)
      namespace = ResourceApi.class_name_from_type_name(described.name)
      Provider.const_set(namespace, ::Module.new) unless Provider.const_defined?(namespace, false)
      Type.newtype(described.name) do
        include ResourceMethods
        extend TypeMethods
        describe(described)
      end
    end

    def load_provider(type_name)
      name = ResourceApi.class_name_from_type_name(type_name)
      Type.type(type_name).load_providers
      namespace = Provider.const_get(name, false)
      return namespace.const_get(name, false) if namespace.const_defined?(name, false)

      raise DevError, "puppet/provider/#{type_name}/#{type_name}.rb must define Puppet::Provider::#{name}::#{name}"
    end

    def class_name_from_type_name(name) = name.to_s.split('_').map(&:capitalize).join
  end
end
