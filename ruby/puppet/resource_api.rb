# frozen_string_literal: true

require_relative 'resource_api/type_definition'
require_relative 'resource_api/attributes'
require_relative 'resource_api/resource'

module Puppet
  # Types that are described by a hash, with a provider that gets and sets hashes. Each becomes an ordinary type whose
  # properties change nothing; the provider hears of all changes at once, when the resource is flushed.
  module ResourceApi
    Bunraku.autoloads(
      self, 'puppet/resource_api',
      BaseContext: 'base_context', DataTypeHandling: 'data_type_handling', IOContext: 'io_context',
      PuppetContext: 'puppet_context', ResourceShim: 'glue', SimpleProvider: 'simple_provider', Transport: 'transport',
      VERSION: 'version'
    )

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

    def register_transport(schema) = Transport.register(schema)

    # Only the command line of `resource` may write a Boolean or a number as a string.
    def caller_is_resource_app? = Puppet[:name].to_s == 'resource'

    # The provider for the current device, if the type has one, or else its general one.
    def load_provider(type_name)
      name = ResourceApi.class_name_from_type_name(type_name)
      type = Type.type(type_name).tap(&:load_providers)
      namespace = Provider.const_get(name, false)
      defect = type.provider_hash[type.name]&.defect
      wanted = [ResourceApi.device_class_name, (name unless defect)].compact
      found = wanted.find { |constant| namespace.const_defined?(constant, false) }
      return namespace.const_get(found, false) if found

      raise DevError, defect || "puppet/provider/#{type_name}/#{type_name}.rb must define #{namespace}::#{name}"
    end

    def device_class_name
      device = Util::NetworkDevice.current or return
      kind = device.respond_to?(:schema) ? device.schema.name : device.class.name.split('::')[-2]
      ResourceApi.class_name_from_type_name(kind)
    end

    def class_name_from_type_name(name) = name.to_s.split('_').map(&:capitalize).join
  end
end
