# frozen_string_literal: true

module Puppet
  module Pops
    module Types
      class TypeAssertionError < Puppet::Error; end

      # Infers and compares types. Its methods work on the class and on an instance.
      class TypeCalculator
        def self.singleton = new

        def instance?(type, value) = type.is_a?(::Module) ? value.is_a?(type) : type.instance?(value)
        def assignable?(type, other) = type.assignable?(other)
        def infer(value) = inferred(value, 'reduced')
        def infer_set(value) = inferred(value, 'detailed')
        def infer_generic(value) = infer(value).generalize
        def generalize(type) = type.generalize
        def common_type(left, right) = Bunraku::Native.common_type(left, right)
        def string(type) = type.to_s
        def equals(left, right) = left.assignable?(right) && right.assignable?(left)
        def is_ptype?(value) = value.is_a?(PAnyType)
        def iterable(type) = (type.iterable_type if type.iterable?)

        public_instance_methods(false).each do |method|
          define_singleton_method(method) { |*arguments| new.public_send(method, *arguments) }
        end

        private

        def inferred(value, fidelity)
          Bunraku::Native.infer(value, fidelity).tap { |type| type.inferred_from = [value] }
        end
      end

      # Writes a type or a value as a manifest would.
      module TypeFormatter
        class << self
          def singleton = self
          def string(value) = value.is_a?(PAnyType) ? value.to_s : StringConverter.convert(value, '%p')
          def capitalize_segments(name) = name.split('::').map(&:capitalize).join('::')
        end
      end

      # Says why one type is not another.
      class TypeMismatchDescriber
        def self.singleton = new

        # Nil if they match.
        def describe_mismatch(subject, expected, actual, _tense = nil)
          return if expected.assignable?(actual)
          return "#{subject} expects a value of type #{expected}, got #{actual}" unless actual.inferred_from

          value = actual.inferred_from.first
          Bunraku::Native.mismatch_in_puppet(subject.to_s, expected, value) ||
            "#{subject} #{Bunraku::Native.describe_mismatch(expected, value)}"
        end
      end

      # Checks values against types.
      module TypeAsserter
        # The subject is a string, a format and its arguments, or what the block gives.
        def self.assert_instance_of(subject, type, value, nil_ok = false)
          return value if (nil_ok && value.nil?) || type.instance?(value)

          subject = yield(subject) if block_given?
          subject = format(*subject) if subject.is_a?(Array)
          raise TypeAssertionError,
                Bunraku::Native.mismatch_in_puppet("#{subject} has wrong type,", type, value) ||
                "#{subject} has the wrong type: it #{Bunraku::Native.describe_mismatch(type, value)}"
        end
      end

      # `String(value, formats)`
      class StringConverter
        def self.singleton = self
        def self.convert(value, formats = :default) = Bunraku::Native.format_value(value, formats)
        def self.puppet_quote(text) = convert(text, '%p')
        def self.puppet_double_quote(text) = convert(text, '%#p')
      end
    end
  end
end
