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
        private_constant :Cached

        def initialize(handle)
          @handle = handle
        end

        def environment_name = native(:environment_name).to_sym
        def module_name = native(:module_name)
        def interpolate(value) = native(:interpolate, value)
        def explain(&) = native(:explain, &)
        def not_found = throw(:no_such_key)
        def report_not_found = native(:not_found)

        def cache(key, value) = unbox(native(:cache, key, Cached.new(value)))
        def cache_all(entries) = entries.each { |key, value| cache(key, value) }.then { nil }
        def cache_has_key(key) = native(:cache_has_key, key)
        def cached_value(key) = unbox(native(:cached_value, key))

        def cached_entries(&block)
          entries = []
          native(:cached_entries) { |key, value| entries.push([key, unbox(value)]).then { nil } }
          block ? entries.each(&block).then { nil } : Types::Iterator.new(entries.to_h)
        end

        def cached_file_data(path)
          return native(:cached_file_data, path.to_s) unless block_given?

          unbox(native(:cached_file_data, path.to_s) { |text| Cached.new(yield(text)) })
        end

        def native_form = ['value', @handle]
        def inspect = '#<Puppet::LookupContext>'

        private

        def native(method, *arguments, &block)
          Bunraku::Native.call_lookup_context(@handle, method.to_s, arguments, Bunraku::Lambda.describe(block))
        end

        def unbox(value) = value.is_a?(Cached) ? value.object : value
      end
    end
  end

  LookupContext = Pops::Lookup::Context
end
