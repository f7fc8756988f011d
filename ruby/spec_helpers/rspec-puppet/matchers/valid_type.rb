# frozen_string_literal: true

module RSpec::Puppet
  module TypeMatchers
    # `be_valid_type`: the resource type has these attributes, features and provider.
    class ValidType
      QUESTIONS = { parameters: :validparameter?, properties: :validproperty?, features: :provider_feature }.freeze

      def initialize
        @names = Hash.new { |names, kind| names[kind] = [] }
        @attributes = {}
      end

      QUESTIONS.each_key { |kind| define_method(:"with_#{kind}") { |names| tap { @names[kind].concat([*names]) } } }
      def with_provider(name) = tap { @provider = name }
      def with_set_attributes(values) = tap { @attributes.update(values) }

      # The gem takes this and checks nothing.
      def with_defaults(values) = tap { @defaults = values }

      def matches?((type, title, parameters))
        @problems = type ? missing_names(type) : ['There is no such type on the module path']
        check(type.new({ name: title }.merge(parameters, @attributes))) if @problems.empty? && needs_resource?
        @problems.empty?
      end

      def description = 'be a valid type'
      def failure_message = "expected a valid type. #{@problems.join('. ')}"
      def failure_message_when_negated = 'expected the type not to be valid'

      private

      def needs_resource? = @provider || @defaults || @attributes.any?

      def missing_names(type)
        @names.filter_map do |kind, names|
          missing = names.reject { |name| type.public_send(QUESTIONS[kind], name.to_sym) }
          "Invalid #{kind}: #{missing.join(',')}" if missing.any?
        end
      end

      def check(resource)
        wanted = @defaults.to_h.merge(@provider ? { provider: @provider } : {})
        wanted.each do |name, value|
          next if resource[name].to_s == value.to_s

          @problems << "Expected #{name}: #{value} does not match: #{resource[name]}"
        end
      end
    end
  end
end
