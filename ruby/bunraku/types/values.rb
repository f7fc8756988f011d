# frozen_string_literal: true

module Bunraku
  module Types
    # How a resource holds its attributes. Modules reach into @parameters, a hash from names to Parameter objects.
    module Values
      def [](name) = ((@parameters[name] if name != :name) || @parameters[attribute_called(name)])&.value

      def []=(name, value)
        name = attribute_called(name)
        raise Puppet::Error, "Got nil value for #{name}" if value.nil?

        assign_attribute(name, value)
      end

      def parameters = @parameters.dup
      def parameter(name) = @parameters[name.to_sym]
      def propertydefined?(name) = @parameters.key?(name.to_sym)
      def properties = self.class.properties.filter_map { |property| @parameters[property.name] }
      def parameters_with_value = self.class.attribute_order.filter_map { |name| @parameters[name] }
      def eachproperty(&) = properties.each(&)
      def eachparameter(&) = parameters_with_value.each(&)
      def value(name) = parameter(name)&.value
      def should(name) = property(name)&.should
      def to_hash = @parameters.transform_values(&:value)
      def uniqueness_key = self.class.key_attributes.sort.map { |key| self[key] }

      def property(name)
        found = parameter(name)
        found if found.is_a?(Puppet::Property)
      end

      def name_var
        keys = self.class.key_attributes
        keys.size == 1 && keys[0]
      end

      def delete(name)
        @parameters.delete(name.to_sym) or raise Puppet::DevError, "#{ref} has no '#{name}' to delete"
      end

      # The object for an attribute, made if need be. Nil if the provider lacks a feature that the attribute needs.
      def newattr(name)
        name = name.name if name.is_a?(Class)
        attribute = self.class.attrclass(name) or raise Puppet::Error, "#{self.class.name} has no attribute '#{name}'"
        supported = provider.nil? || provider.class.supports_parameter?(attribute)
        return @parameters[name] ||= attribute.new(resource: self) if supported

        debug("#{name} is ignored: it needs a provider with #{attribute.required_features.join(', ')}")
        nil
      end

      def add_property_parameter(name)
        return false if @parameters.key?(name) || !self.class.validproperty?(name)

        newattr(name)
        true
      end

      # As in Puppet, a default of false counts as none.
      def set_default(name)
        return if @parameters.key?(name) || !self.class.attrclass(name)&.method_defined?(:default)

        attribute = newattr(name) or return
        default = attribute.default
        default ? attribute.value = default : @parameters.delete(name)
      end

      def copy_metaparams(others)
        others.each { |name, other| self[name] = other.value if other.metaparam? && name != :alias }
        nil
      end

      protected

      def set_sensitive_parameters(names)
        names.each do |name|
          next parameter(name).sensitive = true if property(name)

          warning("'#{name}' is not a property, so the type alone decides whether its Sensitive value stays hidden")
        end
        @parameters.each_value do |it|
          it.sensitive ||= it.is_sensitive if it.respond_to?(:is_sensitive)
          Agent::Secrets.add(it.respond_to?(:shouldorig) ? it.shouldorig : it.value) if it.sensitive
        end
      end

      private

      def attribute_called(name)
        name = name.to_sym
        return name_var || name if name == :name
        return name if self.class.attrclass(name) || @parameters.key?(name) || self.class.validattr?(name)

        raise adderrorcontext(Puppet::Error.new("#{self.class.name} has no attribute '#{name}'"))
      end

      def assign_attribute(name, value)
        newattr(name)&.value = value
      rescue Puppet::Error, ArgumentError => e
        raise Puppet::ResourceError, "Parameter #{name} failed on #{ref}: #{e.message}", e.backtrace
      end

      # Declared attributes come first, in the type's order, so that a default can depend on any of them.
      def set_parameters(declared)
        names = declared.keys
        ((self.class.attribute_order & names) | names).each { |name| self[name] = declared[name] }
        (self.class.attributes_with_defaults - names).each { |name| set_default(name) }
      end

      def set_name(declared)
        key = name_var
        self[key] = declared.delete(key) if key
      end
    end
  end
end
