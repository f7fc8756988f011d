# frozen_string_literal: true

module Puppet
  module ResourceApi
    # Checks of a value against an attribute's data type. Their messages leave the value out, since it may be a secret.
    module DataTypeHandling
      # The classic API takes false for "no value", so there Booleans travel as symbols.
      BOOLEANS = { true: true, false: false }.freeze

      module_function

      def parse_puppet_type(attribute, type)
        Pops::Types::TypeParser.singleton.parse(type)
      rescue Puppet::Error => e
        raise DevError, "the type of the attribute '#{attribute}', #{type}, is not valid: #{e.message}"
      end

      # The message, or nil if the value is of the type.
      def try_validate(type, value, subject)
        return if type.instance?(value)

        Bunraku::Native.mismatch_in_puppet(subject.to_s, type, value) ||
          "#{subject} must be #{type}, which this #{value.class.name.split('::').last} is not"
      end

      def validate(type, value, subject) = try_validate(type, value, subject)&.then { |why| raise ResourceError, why }

      # With `from_text`, as on the command line of `resource`, a string may stand for a value of another type.
      def mungify(type, value, subject, from_text = false)
        readings = [BOOLEANS.fetch(value, value)]
        readings += readings_of_text(value) if from_text && value.is_a?(String)
        readings.select { |reading| type.instance?(reading) }.fetch(0) { validate(type, readings.first, subject) }
      end

      def readings_of_text(text)
        [BOOLEANS[text.to_sym], Integer(text, exception: false), Float(text, exception: false), [text]].compact
      end
    end
  end
end
