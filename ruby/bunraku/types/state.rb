# frozen_string_literal: true

module Bunraku
  module Types
    # How a resource reads the machine. The engine starts from `retrieve_resource`; modules override `retrieve`.
    module State
      def retrieve
        if provider.is_a?(Puppet::Provider) && !provider.class.suitable?
          raise Puppet::Error, "the provider #{provider.class.name} does not work on this machine"
        end

        newattr(:ensure) if self.class.needs_ensure_retrieved && self.class.validproperty?(:ensure)
        state = Puppet::Resource.new(self.class, title)
        state[:name] = self[:name] unless self[:name] == title
        currentpropvalues.each { |property, value| state[property.name] = value }
        state
      end

      def retrieve_resource
        state = retrieve
        state.is_a?(Hash) ? Puppet::Resource.new(self.class, title, parameters: state) : state
      end

      # By Property object. Nothing else is asked of what does not exist; `ensure` always comes first.
      def currentpropvalues
        absent = false
        properties.to_h do |property|
          value = absent ? :absent : property.retrieve
          absent = value == :absent if property.name == :ensure
          [property, value]
        end
      end

      def present?(current) = current[:ensure] != :absent
      def deleting? = should(:ensure) == :absent
      def managed? = @managed ||= properties.any? { |property| property.should && !property.class.unmanaged }

      def insync?(current)
        return true if deleting? && property(:ensure).safe_insync?(current[property(:ensure)])

        properties.all? { |property| property.safe_insync?(current[property]) }
      end

      def flush
        provider.flush if provider.respond_to?(:flush)
      end

      def to_resource
        state = retrieve_resource
        @parameters.each do |name, attribute|
          next if attribute.is_a?(Puppet::Property) || (attribute.isnamevar? && attribute.value == title)

          state[name] = attribute.value
        end
        state
      end
    end
  end
end
