# frozen_string_literal: true

module Bunraku
  module Types
    # The methods with which a type declares its parameters and properties, and answers questions about them.
    module Attributes
      METAPARAMETERS = {} # rubocop:disable Style/MutableConstant

      attr_reader :properties

      def initvars
        @properties = []
        @property_classes = {}
        @parameter_classes = {}
        @answers = {}
      end

      def newparam(name, options = {}, &definition)
        name = name.to_s.downcase.to_sym
        raise Puppet::DevError, "#{self.name} declares the parameter '#{name}' twice" if @parameter_classes.key?(name)

        parameter = define_parameter(name, 'Parameter', options, &definition)
        parameter.isnamevar if options[:namevar]
        @answers.clear
        @parameter_classes[name] = parameter
      end

      def newmetaparam(name, options = {}, &)
        parameter = define_parameter(name.to_sym, 'MetaParam', options, &)
        parameter.metaparam = true
        METAPARAMETERS[name.to_sym] = parameter
        Puppet::Type.eachtype(&:forget_answers)
        Core.names.each { |type| Native.core_type_extended(type) } unless CoreAttribute.metaparameters.key?(name.to_sym)
        parameter
      end

      def newproperty(name, options = {}, &definition)
        name = name.to_s.downcase.to_sym
        raise Puppet::DevError, "#{self.name} declares the property '#{name}' twice" if @property_classes.key?(name)

        property = Subclassing.derive(options[:parent] || Puppet::Property, name, owner: self, settings: options)
        property.define_method(:retrieve) { provider.send(options[:retrieve]) } if options[:retrieve]
        property.class_eval(&definition) if definition
        @properties.insert(name == :ensure ? 0 : -1, property)
        @answers.clear
        @property_classes[name] = property
      end

      def forget_answers = @answers.clear

      def ensurable(&definition)
        newproperty(:ensure, parent: Puppet::Property::Ensure, &definition || proc { defaultvalues })
      end

      def ensurable? = %i[exists? create destroy].all? { |action| public_method_defined?(action) }
      def needs_ensure_retrieved = true

      def parameters = @parameter_classes.keys
      def validproperties = @property_classes.keys
      def metaparams = METAPARAMETERS.keys
      def eachmetaparam(&) = metaparams.each(&)
      def parameters_to_include = []
      def relationship_params = METAPARAMETERS.values_at(:require, :subscribe, :before, :notify)

      # Every attribute, in the order in which a new resource receives them.
      def allattrs = attribute_order.dup

      def attribute_order
        @answers[:order] ||=
          key_attributes | (parameters & [:provider]) | properties.map(&:name) | parameters | metaparams
      end

      def attributes_with_defaults
        @answers[:defaults] ||= attribute_order.select { |name| attrclass(name).method_defined?(:default) }
      end

      def paramclass(name) = @parameter_classes[name]
      def propertybyname(name) = @property_classes[name]
      def metaparamclass(name) = name && METAPARAMETERS[name.to_sym]
      def attrclass(name) = @property_classes[name] || @parameter_classes[name] || METAPARAMETERS[name]
      def paramdoc(name) = paramclass(name).doc
      def metaparamdoc(name) = metaparamclass(name).doc

      def attrtype(name)
        return :property if @property_classes.key?(name)
        return :param if @parameter_classes.key?(name)

        :meta if METAPARAMETERS.key?(name)
      end

      def metaparam?(name) = METAPARAMETERS.key?(name.to_sym)
      def validproperty?(name) = @property_classes.fetch(name.to_sym, false)
      def validparameter?(name) = @parameter_classes.key?(name) || METAPARAMETERS.key?(name)
      def validattr?(name) = name.to_sym == :name || !attrclass(name.to_sym).nil?
      def valid_parameter?(name) = validattr?(name)

      def key_attribute_parameters = @parameter_classes.values.select { |key| key.isnamevar? || key.name == :name }
      def key_attributes = @answers[:keys] ||= key_attribute_parameters.map(&:name)

      def title_patterns
        raise Puppet::DevError, "#{name} has several namevars, so it needs `title_patterns`" if key_attributes.size > 1

        key_attributes.map { |key| [/(.*)/m, [[key]]] }
      end

      # Whether a title is simply the value of the one key attribute.
      def title_is_key?
        @answers.fetch(:title_is_key) do
          @answers[:title_is_key] = key_attributes.size == 1 && method(:title_patterns).owner == Attributes
        end
      end

      def handle_param_options(name, options)
        define_method(:"#{name}?") { true if [true, :true].include?(self[name]) } if options[:boolean]
      end

      private

      def define_parameter(name, prefix, options, &definition)
        parameter = Subclassing.derive(options[:parent] || Puppet::Parameter, name,
                                       owner: self, prefix:, settings: options[:attributes])
        parameter.class_eval(&definition) if definition
        parameter.required_features = options[:required_features] if options[:required_features]
        handle_param_options(name, options)
        parameter
      end
    end
  end
end
