# frozen_string_literal: true

module Puppet
  module Pops
    # The methods of types that modules seldom call. They load on the first call of one.
    module Types
      class PAnyType
        def iterable?(_guard = nil) = PIterableType::DEFAULT.assignable?(self) || is_a?(PEnumType)
        def kind_of_callable?(*) = is_a?(PCallableType)
        def really_instance?(value, _guard = nil) = instance?(value) ? 1 : -1
        def loader = Loader
        def roundtrip_with_string? = is_a?(PScalarType)
      end

      class PNumericType
        def unbounded? = low.nil? && high.nil?

        def intersect?(other)
          instance_of?(other.class) && numeric_from <= other.numeric_to && other.numeric_from <= numeric_to
        end
      end

      class PIntegerType
        def finite_range? = !low.nil? && !high.nil?
        def range = [numeric_from, numeric_to]
        def size = finite_range? ? high - low + 1 : Float::INFINITY
        def each(&block) = block ? (low..high).each(&block) : Iterable.on(self)
        def iterable_type(_guard = nil) = PIterableType.new(self)
      end

      class PEnumType
        def each(&block) = block ? values.each(&block) : Iterable.on(self)
        def case_insensitive? = to_s.end_with?(', true]')
        alias case_insensitive case_insensitive?
        def iterable_type(_guard = nil) = PIterableType.new(PStringType::DEFAULT)
      end

      class PStringType
        def values = [*value]
        def iterable_type(_guard = nil) = PIterableType.new(PStringType.new(1, 1))
        def size_type_or_value = value || size_type
      end

      class PBooleanType
        def value = (instance?(true) unless instance?(true) && instance?(false))
      end

      [PTimespanType, PTimestampType].each do |type|
        type.define_method(:from) { low || -Float::INFINITY }
        type.define_method(:to) { high || Float::INFINITY }
      end

      [PIterableType, PIteratorType].each { |type| type.alias_method(:element_type, :type) }

      class PCollectionType
        def has_empty_range? = size_range == [0, 0]
      end

      class PArrayType
        def iterable_type(_guard = nil) = PIterableType.new(element_type)
      end

      class PHashType
        def element_type = value_type
        def iterable_type(_guard = nil) = PIterableType.new(PTupleType.new(key_type, value_type))
        def is_the_empty_hash? = has_empty_range?
      end

      { PStructType => :elements, PTupleType => :types, PVariantType => :types }.each do |type, members|
        type.define_method(:each) { |&block| public_send(members).each(&block) }
        type.include(Enumerable)
      end

      class PCallableType
        def param_types = inner_types[0]
        def block_type = inner_types[1]
        def return_type = inner_types[2]
      end

      class PSemVerType
        def ranges = inner_values
      end

      class PResourceType
        def downcased_name = type_name&.downcase
      end

      class PObjectType
        Attribute = Struct.new(:name)

        def attributes(*) = Bunraku::Native.stored_attributes(self).to_h { |name| [name, Attribute.new(name)] }
        def from_hash(values) = create(values)
      end
    end
  end
end
