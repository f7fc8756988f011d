# frozen_string_literal: true

module Puppet
  module DataTypes
    # Runs the code that `RubyMethod` annotations give to the members of an Object type.
    module RubyMethods
      @classes = {}

      class << self
        # `lineage` has the annotations of each ancestor's members, the farthest first, and then the type's own.
        def call(lineage, object, attributes, name, arguments, &)
          instance = class_for(lineage).new
          attributes.each do |attribute, value|
            instance.instance_variable_set("@#{attribute}", value)
            instance.define_singleton_method(attribute) { value }
          end
          result = instance.__send__(name, *arguments, &)
          result.equal?(instance) ? object : result
        end

        def call_with_block(*call, block) = call(*call) { |*given| Bunraku::Native.call_method_block(block, given) }

        private

        def class_for(lineage)
          @classes[lineage.inspect] ||= lineage.reduce(Object) do |parent, methods|
            Class.new(parent).tap { |child| methods.each { |name, annotation| define(child, name, annotation) } }
          end
        end

        def define(owner, name, annotation)
          source = "def #{name}(#{annotation['parameters']})\n#{annotation.fetch('body')}\nend"
          owner.class_eval(source, "(RubyMethod #{name})", 0)
        end
      end
    end
  end
end
