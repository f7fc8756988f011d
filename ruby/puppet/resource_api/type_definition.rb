# frozen_string_literal: true

module Puppet
  module ResourceApi
    # What the definitions of a type and of a transport share: a name, and attributes with data types.
    class BaseTypeDefinition
      attr_reader :definition, :attributes

      def initialize(definition, key)
        unless definition.is_a?(Hash) && definition[:name] && definition[key].is_a?(Hash)
          raise DevError, "the definition must be a hash with a :name and a hash of :#{key}"
        end

        @definition = definition
        @attributes = definition[key]
        @data_types = {}
        definition[:desc] ||= definition.delete(:docs)
        attributes.each { |attribute, options| check_attribute(attribute, options) }
      end

      def name = definition[:name]
      def namevars = @namevars ||= behaving_as(:namevar)
      def insyncable_attributes = behaving_as(nil)
      def behaving_as(behaviour) = attributes.select { |_, options| options[:behaviour] == behaviour }.keys
      def optional?(key) = attributes[key][:type].match?(/\A\s*Optional\b/)

      # Data types are parsed on first use, which a compile never comes to.
      def data_type(key) = @data_types[key] ||= DataTypeHandling.parse_puppet_type(key, attributes[key][:type])

      # Checks one of the hashes that a provider's `get` returned.
      def check_schema(found, prefix = '`get` gave bad data')
        missing = namevars.find { |key| found[key].nil? }
        raise ResourceError, "`get` of #{name} gave a resource without its namevar '#{missing}'" if missing

        errors = check_schema_keys(found).map { |key| "#{key} is not an attribute" } + check_schema_values(found).values
        notify_schema_errors("#{prefix} for #{name}[#{found[namevars.first]}]: #{errors.join('; ')}") if errors.any?
      end

      def check_schema_keys(found) = found.keys - attributes.keys - [:title]

      def check_schema_values(found)
        known = found.slice(*attributes.keys)
        known.to_h { |key, value| [key, DataTypeHandling.try_validate(data_type(key), value, key)] }.compact
      end

      # How much a provider's slip matters depends on the setting `strict`.
      def notify_schema_errors(message)
        raise DevError, message if Puppet[:strict].to_s == 'error'

        Puppet[:strict].to_s == 'off' ? Puppet.debug(message) : Puppet.warning(message)
      end

      private

      def check_attribute(key, options)
        raise DevError, "#{name}'s '#{key}' needs a hash with a :type" unless options.is_a?(Hash) && options[:type]

        options[:behaviour] = options.delete(:behavior) if options.key?(:behavior)
      end
    end

    # The hash given to `register_type`, checked. Providers see it as `context.type`.
    class TypeDefinition < BaseTypeDefinition
      FEATURES = %w[canonicalize custom_generate custom_insync remote_resource simple_get_filter supports_noop].freeze
      BEHAVIOURS = [nil, :namevar, :parameter, :read_only, :init_only].freeze

      def initialize(definition)
        super(definition, :attributes)
        unknown = (definition[:features] ||= []) - FEATURES
        Puppet.warning("#{name} asks for unknown features of the Resource API: #{unknown.join(', ')}") if unknown.any?
      end

      def ensurable? = attributes.key?(:ensure)
      def feature?(feature) = definition[:features].include?(feature)
      def title_patterns = definition[:title_patterns] || []

      private

      def check_attribute(key, options)
        super
        reserved = %i[title provider].include?(key) || Type.metaparam?(key)
        raise DevError, "#{name} cannot have an attribute called '#{key}'" if reserved
        return if BEHAVIOURS.include?(options[:behaviour])

        raise DevError, "the behaviour of #{name}'s '#{key}' must be one of #{BEHAVIOURS.compact.join(', ')}"
      end
    end

    # The hash given to `register_transport`.
    class TransportSchemaDef < BaseTypeDefinition
      def initialize(definition)
        super(definition, :connection_info)
        definition[:connection_info_order] ||= attributes.keys
      end

      def validate(given)
        missing = attributes.keys.select { |key| given[key].nil? && !optional?(key) }
        raise ResourceError, "the transport #{name} needs a value for #{missing.join(', ')}" if missing.any?
      end

      def notify_schema_errors(message) = raise(DevError, message)
    end
  end
end
