# frozen_string_literal: true

module Bunraku
  module Agent
    # What the engine asks about the attributes and relationships that modules have added to a native type.
    class AdditionsAdapter < ResourceAdapter
      def initialize(id) = super(id, Agent.resource(id))

      private

      def check
        @resource.added_attributes
        @resource.validate_resource
        nil
      end

      def edges_of(kind) = @resource.autorelation(kind)

      def read(present)
        properties = @resource.added_attributes.grep(Puppet::Property)
        @current = properties.to_h { |property| [property.name, present ? property.retrieve : :absent] }
        [present, *take_properties(properties)]
      end
    end
  end
end
