# frozen_string_literal: true

module Puppet
  module ResourceApi
    # The hash given to `register_type`, checked. Providers see it as `context.type`.
    class TypeDefinition
      FEATURES = %w[canonicalize custom_generate custom_insync remote_resource simple_get_filter supports_noop].freeze
      BEHAVIOURS = [nil, :namevar, :parameter, :read_only, :init_only].freeze

      attr_reader :definition, :attributes

      def initialize(definition)
        unless definition.is_a?(Hash) && definition[:name] && definition[:attributes].is_a?(Hash)
          raise DevError, '`register_type` takes a hash with a :name and a hash of :attributes'
        end

        @definition = definition
        @attributes = definition[:attributes]
        @data_types = {}
        definition[:desc] ||= definition.delete(:docs)
        attributes.each { |key, options| check_attribute(key, options) }
        unknown = (definition[:features] ||= []) - FEATURES
        Puppet.warning("#{name} asks for unknown features of the Resource API: #{unknown.join(', ')}") if unknown.any?
      end

      def name = definition[:name]
      def ensurable? = attributes.key?(:ensure)
      def feature?(feature) = definition[:features].include?(feature)
      def title_patterns = definition[:title_patterns] || []
      def namevars = @namevars ||= behaving_as(:namevar)
      def insyncable_attributes = behaving_as(nil)
      def behaving_as(behaviour) = attributes.select { |_, options| options[:behaviour] == behaviour }.keys
      def optional?(key) = attributes[key][:type].match?(/\A\s*Optional\b/)

      # Data types are parsed on first use, which a compile never comes to.
      def allows?(key, value)
        (@data_types[key] ||= Pops::Types::TypeParser.singleton.parse(attributes[key][:type])).instance?(value)
      end

      # The value is left out, since it may be a secret.
      def mismatch(key, value)
        "#{key} must be #{attributes[key][:type]}, which this #{value.class.name.split('::').last} is not"
      end

      # Checks one of the hashes that a provider's `get` returned.
      def check_schema(found, _prefix = nil)
        missing = namevars.find { |key| found[key].nil? }
        raise ResourceError, "`get` of #{name} gave a resource without its namevar '#{missing}'" if missing

        errors = found.except(:title).filter_map do |key, value|
          attributes.key?(key) ? (mismatch(key, value) unless allows?(key, value)) : "#{key} is not an attribute"
        end
        complain("`get` gave bad data for #{name}[#{found[namevars.first]}]: #{errors.join('; ')}") if errors.any?
      end

      # How much a provider's slip matters depends on the setting `strict`.
      def complain(message)
        raise DevError, message if Puppet[:strict].to_s == 'error'

        Puppet[:strict].to_s == 'off' ? Puppet.debug(message) : Puppet.warning(message)
      end

      private

      def check_attribute(key, options)
        reserved = %i[title provider].include?(key) || Type.metaparam?(key)
        raise DevError, "#{name} cannot have an attribute called '#{key}'" if reserved
        raise DevError, "#{name}'s '#{key}' needs a hash with a :type" unless options.is_a?(Hash) && options[:type]

        options[:behaviour] = options.delete(:behavior) if options.key?(:behavior)
        return if BEHAVIOURS.include?(options[:behaviour])

        raise DevError, "the behaviour of #{name}'s '#{key}' must be one of #{BEHAVIOURS.compact.join(', ')}"
      end
    end
  end
end
