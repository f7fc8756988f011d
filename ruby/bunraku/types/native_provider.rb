# frozen_string_literal: true

module Bunraku
  module Types
    # Lets a Ruby provider, or a module's child of it, hand work to the native provider of the same name. It does so
    # through a resource of its own that is in no catalog.
    module NativeProvider
      # The class's side.
      module Declaration
        def native(name) = define_method(:native_name) { name.to_s }
      end

      def self.included(provider) = provider.extend(Declaration)

      private

      # What a property is now. `wanted` is any value that makes the native type read it.
      def native_state(property, wanted) = Native.resource_read(stand_in(property => wanted))[property.to_s]
      def native_change(property, wanted) = Native.resource_sync(stand_in(property => wanted), property.to_s)

      def stand_in(properties)
        own = resource.class.parameters - [:provider]
        attributes = resource.original_parameters.slice(*own).merge(native_attributes, properties,
                                                                    provider: native_name)
        Native.resource_create(resource.type.to_s, resource.title, Types.plain(attributes), [])
      end

      def native_attributes = {}
    end
  end
end
