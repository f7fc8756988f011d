# frozen_string_literal: true

module Puppet
  module Pops
    module Types
      # Builds types without parsing their names.
      module TypeFactory
        # Each method takes what its type takes between brackets in a manifest.
        NAMES = {
          any: 'Any', undef: 'Undef', default: 'Default', scalar: 'Scalar', scalar_data: 'ScalarData', data: 'Data',
          rich_data: 'RichData', boolean: 'Boolean', numeric: 'Numeric', integer: 'Integer', range: 'Integer',
          float: 'Float', float_range: 'Float', string: 'String', enum: 'Enum', pattern: 'Pattern', regexp: 'Regexp',
          binary: 'Binary', sem_ver: 'SemVer', sem_ver_range: 'SemVerRange', timespan: 'Timespan', uri: 'URI',
          timestamp: 'Timestamp', collection: 'Collection', array_of: 'Array', array_of_any: 'Array', hash_kv: 'Hash',
          hash_of_any: 'Hash', tuple: 'Tuple', struct: 'Struct', variant: 'Variant', optional: 'Optional',
          not_undef: 'NotUndef', type_type: 'Type', sensitive: 'Sensitive', iterable: 'Iterable', iterator: 'Iterator',
          callable: 'Callable', catalog_entry: 'CatalogEntry', resource: 'Resource', host_class: 'Class',
          deferred: 'Deferred', error: 'Error', all_callables: 'Callable', init: 'Init', runtime: 'Runtime',
          type_reference: 'TypeReference', rich_data_key: 'RichDataKey'
        }.freeze

        NAMES.each do |method, name|
          define_singleton_method(method) do |*arguments|
            type = Bunraku::Native.parse_type(name)
            arguments.empty? ? type : Bunraku::Native.parameterize(type, arguments.flatten)
          end
        end

        def self.hash_of(value, key = scalar) = hash_kv(key, value)
        def self.label(type) = type.to_s
        def self.array_of_data = array_of(data)
        def self.hash_of_data = hash_kv(string, data)
      end
    end
  end
end
