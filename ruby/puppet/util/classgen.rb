# frozen_string_literal: true

module Puppet
  class ConstantAlreadyDefined < Error; end
  class SubclassAlreadyDefined < Error; end

  module Util
    # Makes classes and modules, as constants of the one that extends this.
    module ClassGen
      # Options: parent, attributes, include, extend, prefix, constant, overwrite, block, and a hash or array to
      # list it in.
      def genclass(name, options = {}, &body)
        generate(Class.new(options[:parent] || self), name.to_sym, options, body)
      end

      def genmodule(name, options = {}, &body) = generate(::Module.new, name.to_sym, options, body)

      def rmclass(name, options)
        constant = constant_for(name, options)
        removed = const_defined?(constant, false) && remove_const(constant)
        options[:hash]&.delete(name) || removed ? true : false
      end

      private

      def constant_for(name, options) = options[:constant] || "#{options[:prefix]}#{name.to_s.capitalize}"

      def generate(made, name, options, body)
        made.define_singleton_method(:name) { name } unless made.is_a?(Class)
        name_constant(made, constant_for(name, options), options[:overwrite])
        made.initvars if made.respond_to?(:initvars)
        attributes = { name: }.merge(options[:attributes].to_h)
        attributes.each { |key, value| made.send("#{key}=", value) if made.respond_to?("#{key}=") }
        %i[include extend].each { |mixing| [*options[mixing]].each { |mixin| made.send(mixing, mixin) } }
        made.preinit if made.respond_to?(:preinit)
        (body || options[:block])&.then { |block| made.module_eval(&block) }
        made.postinit if made.respond_to?(:postinit)
        enlist(made, name, options)
      end

      def name_constant(made, constant, overwrite)
        if const_defined?(constant, false)
          raise ConstantAlreadyDefined, "#{self} has a #{constant} already" unless overwrite

          remove_const(constant)
        end
        const_set(constant, made)
      end

      def enlist(made, name, options)
        listed = options[:hash]&.key?(name) || options[:array]&.any? { |other| other.name == name }
        raise SubclassAlreadyDefined, "a class named #{name} has been made already" if listed && !options[:overwrite]

        options[:hash]&.store(name, made)
        options[:array]&.push(made)
        made
      end
    end
  end
end
