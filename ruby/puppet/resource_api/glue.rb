# frozen_string_literal: true

module Puppet
  module ResourceApi
    # The state of a resource of this API, as `to_resource` gives it.
    class ResourceShim < Puppet::Resource
      def values = parameters.merge(title:)
      def to_hash = values
      def typename = resource_type.name
      def namevars = resource_type.type_definition.namevars
      def attr_def = resource_type.type_definition.attributes
      def filtered_keys = (keys & attr_def.keys) - (namevars.size == 1 ? namevars : [])
      def prune_parameters(*) = self
      def to_ral = resource_type.new(values.except(*resource_type.type_definition.behaving_as(:read_only)))
    end
  end
end
