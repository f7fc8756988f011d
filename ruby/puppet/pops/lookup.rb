# frozen_string_literal: true

module Puppet
  module Pops
    module Lookup
      # The scope of a lookup, and values that come before and after Hiera's.
      class Invocation
        attr_reader :scope, :override_values, :default_values

        def initialize(scope, override_values = {}, default_values = {}, explainer = nil, _adapter = nil)
          raise ArgumentError, 'Ruby code cannot have a lookup explained: use `lookup --explain`' if explainer

          @scope = scope
          @override_values = override_values
          @default_values = default_values
        end
      end

      def self.lookup(name, value_type, default_value, has_default, merge, invocation, &)
        options = { 'value_type' => value_type, 'merge' => merge && MergeStrategy.strategy(merge).configuration,
                    'override' => invocation.override_values,
                    'default_values_hash' => invocation.default_values }.compact
        options['default_value'] = default_value if has_default && !block_given?
        invocation.scope.call_function('lookup', [name, options], &)
      end

      # The last argument of a Hiera backend.
      class Context
        include Bunraku::Crossing

        # Keeps a cached object as it is, and spares it the trip across the boundary.
        Cached = Struct.new(:object)
        Native = Bunraku::Native
        private_constant :Cached, :Native

        def initialize(handle)
          @handle = handle
        end

        def environment_name = Native.call_lookup_context(@handle, 'environment_name', nil).to_sym
        def module_name = Native.call_lookup_context(@handle, 'module_name', nil)
        def interpolate(value) = Native.call_lookup_context(@handle, 'interpolate', nil, value)
        def explain(&block) = Native.call_lookup_context(@handle, 'explain', block)
        def not_found = throw(:no_such_key)

        def cache(key, value) = unbox(Native.call_lookup_context(@handle, 'cache', nil, key, Cached.new(value)))
        def cache_all(entries) = entries.each { |key, value| cache(key, value) }.then { nil }
        def cache_has_key(key) = Native.call_lookup_context(@handle, 'cache_has_key', nil, key)
        def cached_value(key) = unbox(Native.call_lookup_context(@handle, 'cached_value', nil, key))

        def cached_entries(&block)
          entries = []
          collect = ->(key, value) { entries.push([key, unbox(value)]).then { nil } }
          Native.call_lookup_context(@handle, 'cached_entries', collect)
          block ? entries.each(&block).then { nil } : Types::Iterator.new(entries.to_h)
        end

        def cached_file_data(path)
          parse = ->(text) { Cached.new(yield(text)) } if block_given?
          unbox(Native.call_lookup_context(@handle, 'cached_file_data', parse, path.to_s))
        end

        def native_form = ['value', @handle]
        def inspect = '#<Puppet::LookupContext>'

        private

        def unbox(value) = value.is_a?(Cached) ? value.object : value
      end
    end
  end

  LookupContext = Pops::Lookup::Context
end
