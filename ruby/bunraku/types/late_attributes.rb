# frozen_string_literal: true

module Bunraku
  module Types
    # Sets the attributes of a resource that has late Deferred values, in the same steps as Type#initialize.
    # A late attribute is set when something first reads it, and so is a default or a `munge` that needs one.
    # The type's `validate` runs once the last of them is set.
    class LateAttributes
      def initialize(resource, declaration)
        @resource = resource
        @declaration = declaration
        @late = declaration.late_parameters
        @literal = declaration.known_parameters
        @depth = 0
      end

      def start
        @resource.send(:set_name, @literal)
        @resource.instance_variable_set(:@original_parameters, original_parameters)
        @resource.set_default(:provider)
        @attributes = LateHash.new(@resource.instance_variable_get(:@parameters)) { |name, step| run(name, step) }
        @resource.instance_variable_set(:@parameters, @attributes)
        set_in_order
      end

      def late?(name) = @attributes.late_keys.include?(name)
      def resolve(name) = @attributes[name]
      def resolve_all = @attributes.to_hash

      private

      def original_parameters
        known = @literal.dup
        all = LateHash.new(known)
        @late.each { |name| all.postpone(name) { known.update({ name => declared(name) }.compact) } }
        all
      end

      def declared(name) = @declaration[name].nil? ? @literal[name] : @declaration[name]

      def set_in_order
        order = @resource.class.attribute_order
        names = @literal.keys | @late
        ((order & names) | names).each do |name|
          next @attributes.postpone(name) { set_late(name) } if @late.include?(name)

          @attributes.run_or_postpone(name) { @resource[name] = @literal[name] }
        end
        (order - names).each { |name| @attributes.run_or_postpone(name) { @resource.set_default(name) } }
      end

      def set_late(name) = declared(name).nil? ? @resource.set_default(name) : @resource[name] = declared(name)

      def run(name, step)
        @depth += 1
        raise @invalid if @invalid

        step.call
        complete if @depth == 1 && @attributes.late_keys.empty?
      rescue StandardError => e
        @resource.bunraku_handle.reject_late_value(name, e.message)
      ensure
        @depth -= 1
      end

      def complete
        @resource.validate_resource
        @resource.send(:set_sensitive_parameters, @declaration.sensitive_parameters)
        @resource.instance_variable_set(:@parameters, @attributes.to_hash)
      rescue StandardError => e
        raise @invalid = e
      end
    end
  end
end
