# frozen_string_literal: true

require_relative '../resource_api'

module Puppet
  # Modules define their transports' classes here.
  module Transport; end

  module ResourceApi
    # Ways to reach a remote target. Each has a class in lib/puppet/transport, and a file in `schema` there.
    module Transport
      Bunraku.autoloads(self, 'puppet/resource_api/transport', Wrapper: 'wrapper')

      @schemas = {}

      class << self
        def register(schema)
          described = TransportSchemaDef.new(schema)
          raise DevError, "the transport #{described.name} is registered already" if @schemas.key?(described.name)

          @schemas[described.name] = described
        end

        def list = @schemas.dup

        def list_all_transports(_environment)
          Bunraku::Native.list_libraries('puppet/transport/schema').each { |file| require file }
          list
        end

        def connect(name, connection_info)
          require "puppet/transport/schema/#{name}" unless @schemas.key?(name)
          schema = @schemas.fetch(name) { raise DevError, "the transport #{name} is not registered" }
          settings = checked(schema, connection_info)
          require "puppet/transport/#{name}"
          class_of(name).new(PuppetContext.new(schema), settings)
        end

        def class_of(name) = Puppet::Transport.const_get(ResourceApi.class_name_from_type_name(name))
        def inject_device(name, transport) = Util::NetworkDevice.set_device(name, Wrapper.new(name, transport))

        private

        # With its defaults, and its secrets wrapped. Bolt adds keys of its own.
        def checked(schema, given)
          given = given.slice(*schema.attributes.keys) if given.key?(:'remote-transport')
          defaults = schema.attributes.transform_values { |options| options[:default] }.compact
          settings = given.merge(defaults) { |_, value| value }
          schema.check_schema(settings, 'bad connection info')
          schema.validate(settings)
          settings.to_h do |key, value|
            [key, schema.attributes.dig(key, :sensitive) ? Pops::Types::PSensitiveType::Sensitive.new(value) : value]
          end
        end
      end
    end
  end
end
