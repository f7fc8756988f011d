# frozen_string_literal: true

module Puppet
  # Object types that modules define in Ruby.
  module DataTypes
    Bunraku.autoloads(self, 'puppet/datatypes', RubyMethods: 'ruby_methods')

    def self.create_type(name, &) = Definition.new(name.to_s).tap { |definition| definition.instance_eval(&) }

    # `self` in the block of `create_type`; and then what the program asks for instances.
    class Definition
      attr_reader :name

      def initialize(name)
        @name = name
      end

      def interface(text) = @interface = text
      def implementation(&block) = @implementation = block
      def implementation_class(given) = @class = given
      def load_file(file) = require(Bunraku::Modules.find("#{file.delete_suffix('.rb')}.rb") || file)

      def source
        raise ArgumentError, "the data type #{name} has no interface" unless @interface.is_a?(String)

        "Object[{ #{@interface}\n}]"
      end

      # Whether there is any Ruby behind the type.
      def adopt(type)
        @class = Class.new { include Pops::Types::PuppetObject } if @implementation
        return false unless @class

        @class.define_singleton_method(:_pcore_type) { type }
        Bunraku::Values::DATA_TYPES[@class] = type
        true
      end

      def instantiate(type, values)
        # The attributes are known only once the type has been resolved.
        generate(Bunraku::Native.stored_attributes(type)) if @implementation
        @class.respond_to?(:from_asserted_args) ? @class.from_asserted_args(*values) : @class.new(*values)
      end

      def call_with_block(object, method, arguments, block)
        object.__send__(method, *arguments) { |*given| Bunraku::Native.call_method_block(block, given) }
      end

      def own_text(object)
        object.to_s unless [Kernel, Pops::Types::PuppetObject].include?(object.method(:to_s).owner)
      end

      private

      def generate(attributes)
        @class.include(accessors_for(attributes))
        @class.class_eval(&@implementation)
        @implementation = nil
      end

      def accessors_for(attributes)
        ::Module.new do
          attr_reader(*attributes)

          define_method(:initialize) do |*values|
            attributes.zip(values) { |name, value| instance_variable_set("@#{name}", value) }
          end
          define_method(:==) { |other| other.instance_of?(self.class) && Bunraku::Native.same?(self, other) }
        end
      end
    end
  end
end
