# frozen_string_literal: true

module Puppet
  module ResourceApi
    # What parameters and properties share: a value is checked against its data type, and kept as it is in `rs_value`.
    module TypedAttribute
      attr_reader :rs_value

      private

      def accept(given)
        described = @resource.type_definition
        return given unless described.attributes.key?(name)

        subject = "#{@resource.type}.#{name}"
        DataTypeHandling.mungify(described.data_type(name), given, subject, ResourceApi.caller_is_resource_app?)
      end
    end

    # An attribute that behaves as a namevar or a parameter.
    class Parameter < Puppet::Parameter
      include TypedAttribute

      def value = rs_value

      def value=(given)
        @rs_value = @value = accept(given)
      end
    end

    # An attribute that only `get` may give.
    class ReadOnlyParameter < Parameter
      def value=(_given)
        raise ResourceError, "Attempting to set `#{name}` read_only attribute value"
      end
    end

    # Any other attribute.
    class Property < Puppet::Property
      include TypedAttribute

      def should = name == :ensure ? rs_value&.to_sym : DataTypeHandling::BOOLEANS.key(rs_value) || rs_value
      def set(_value) = nil
      def change_to_s(current, wanted) = @explanation || super

      def should=(given)
        @shouldorig = given
        @should = [@rs_value = accept(name == :ensure ? given.to_s : given)]
      end

      def insync?(current)
        verdict = providers_verdict if @resource.type_definition.feature?('custom_insync')
        return verdict unless verdict.nil?

        name == :ensure ? rs_value == current.to_s : super
      end

      private

      def providers_verdict
        states = [@resource.rsapi_current_state, @resource.rsapi_canonicalized_target_state]
        verdict, explanation = @resource.my_provider.insync?(@resource.context, @resource.rsapi_title, name, *states)
        raise DevError, '`insync?` must give true, false or nil' unless [true, false, nil].include?(verdict)

        @explanation = explanation unless verdict.nil? || explanation.to_s.empty?
        verdict
      end
    end

    # Gives a type that has no properties something to ask its provider's `insync?` about.
    class Trigger < Property
      defaultto 'do_not_specify_in_manifest'

      def change_to_s(*) = @explanation || 'Custom insync logic determined that this resource is out of sync'
    end
  end
end
