# frozen_string_literal: true

module Puppet
  module Pops
    # Ruby's faces of the program's types. Every question about a type is answered natively.
    module Types
      Bunraku.autoloads(
        self, 'puppet/pops/types',
        Iterable: 'iterable', Iterator: 'iterable', NativeObject: 'puppet_object', PuppetObject: 'puppet_object',
        StringConverter: 'type_calculator', TypeAsserter: 'type_calculator', TypeAssertionError: 'type_calculator',
        TypeCalculator: 'type_calculator', TypeFactory: 'type_factory', TypeMismatchDescriber: 'type_calculator',
        TypeFormatter: 'type_calculator', TypeParser: 'type_parser'
      )

      # The base of all types.
      class PAnyType
        include Bunraku::Crossing

        class << self
          def wrap(handle) = allocate.tap { |type| type.instance_variable_set(:@handle, handle) }

          # Takes what the type takes between brackets in a manifest.
          def new(*arguments)
            arguments = arguments.flatten.reverse.drop_while(&:nil?).reverse.map { |given| bound(given) }
            arguments.empty? ? self::DEFAULT : Bunraku::Native.parameterize(self::DEFAULT, arguments)
          end

          private

          def const_missing(name) = name == :DEFAULT ? Bunraku::Native.parse_type(self.name[/P(\w+)Type\z/, 1]) : super
          def bound(given) = given.nil? || (given.is_a?(Float) && given.infinite?) ? :default : given
        end

        # The value that the type was inferred from, in an array, if it was.
        attr_accessor :inferred_from

        def instance?(value, _guard = nil) = Bunraku::Native.instance?(self, value)
        alias === instance?
        def assignable?(other, _guard = nil) = Bunraku::Native.assignable?(self, other)
        def create(*arguments) = Bunraku::Native.new_instance(self, arguments)
        def generalize = Bunraku::Native.generalize(self)
        def resolve(_loader = nil) = self
        def name = Bunraku::Native.type_name(self)
        def simple_name = self.class.name[/P(\w+)Type\z/, 1]
        def ==(other) = other.is_a?(PAnyType) && Bunraku::Native.same?(self, other)
        alias eql? ==
        def hash = to_s.hash
        def to_s = Bunraku::Native.text(self)
        alias inspect to_s
        def native_form = ['value', @handle]

        def method_missing(name, ...)
          return public_send(name, ...) if require('puppet/pops/types/type_methods')

          aliased?(name) ? resolved_type.public_send(name, ...) : super
        end

        def respond_to_missing?(name, _private)
          require('puppet/pops/types/type_methods') ? respond_to?(name) : aliased?(name)
        end

        private

        # An alias has the methods of the type that it stands for.
        def aliased?(name) = is_a?(PTypeAliasType) && resolved_type.respond_to?(name)

        def low = Bunraku::Native.type_parts(self)[0]
        def high = Bunraku::Native.type_parts(self)[1]
        def inner_types = Bunraku::Native.type_parts(self)[2]
        def inner_values = Bunraku::Native.type_parts(self)[3]
      end

      # Optional[T] and its kin.
      class PTypeWithContainedType < PAnyType
        def type = inner_types.first
      end

      # For types that may limit a size.
      module Sized
        def size_type = (PIntegerType.new(low, high) if low || high)
        def size_range = [low || 0, high || Float::INFINITY]
      end

      {
        PAnyType => %i[Unit Undef Default Scalar Binary SemVerRange URI Collection Struct Tuple Variant Callable
                       CatalogEntry Runtime TypeReference TypeAlias Object TypeSet],
        PTypeWithContainedType => %i[Optional NotUndef Type Sensitive Iterable Iterator Init],
        :PScalarType => %i[ScalarData Regexp SemVer Timespan Timestamp],
        :PScalarDataType => %i[Boolean Numeric String Enum Pattern],
        :PNumericType => %i[Integer Float],
        :PCollectionType => %i[Array Hash],
        :PCatalogEntryType => %i[Resource Class]
      }.each do |parent, sorts|
        parent = const_get(parent) if parent.is_a?(Symbol)
        sorts.each { |sort| const_set(:"P#{sort}Type", Class.new(parent)) }
      end

      [PCollectionType, PTupleType, PStringType].each { |type| type.include(Sized) }

      # What each sort of type tells about itself.
      {
        PNumericType => { from: proc { low }, to: proc { high }, numeric_from: proc { low || -Float::INFINITY },
                          numeric_to: proc { high || Float::INFINITY } },
        PStringType => { value: proc { inner_values.first } },
        PEnumType => { values: proc { inner_values.grep(String).sort } },
        PPatternType => { patterns: proc { inner_values.map { |pattern| PRegexpType.new(pattern) } } },
        PRegexpType => { regexp: proc { inner_values.first || // }, pattern: proc { inner_values.first&.source } },
        PArrayType => { element_type: proc { inner_types.first || PAnyType::DEFAULT } },
        PHashType => { key_type: proc { inner_types[0] || PAnyType::DEFAULT },
                       value_type: proc { inner_types[1] || PAnyType::DEFAULT } },
        PTupleType => { types: proc { inner_types } },
        PVariantType => { types: proc { inner_types } },
        POptionalType => { optional_type: proc { type } },
        PResourceType => { type_name: proc { low }, title: proc { high } },
        PClassType => { class_name: proc { high } },
        PTypeAliasType => { resolved_type: proc { Bunraku::Native.resolve_type(self) } },
        PTypeReferenceType => { type_string: proc { inner_values.first } }
      }.each { |type, readers| readers.each { |name, reader| type.define_method(name, &reader) } }

      # A member of a Struct.
      PStructElement = Struct.new(:name, :key_type, :value_type)

      # Struct[{...}]
      class PStructType
        def elements
          inner_values.zip(inner_types.each_slice(2)).map { |name, types| PStructElement.new(name, *types) }
        end

        def hashed_elements = elements.to_h { |element| [element.name, element] }
        def [](name) = hashed_elements[name]
      end

      PSensitiveType.autoload(:Sensitive, "#{__dir__}/types/p_sensitive_type.rb")
      PBinaryType.autoload(:Binary, "#{__dir__}/types/p_binary_type.rb")
    end
  end
end
