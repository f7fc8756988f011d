# frozen_string_literal: true

module Puppet
  # The 4.x function API.
  module Functions
    def self.create_function(name, base = Function, &)
      raise ArgumentError, "a function cannot be based on #{base}" unless base <= Function

      created = Class.new(base)
      created.define_singleton_method(:name) { name.to_s }
      created.class_eval(&)
      created.dispatch_to(name.to_s.split('::').last) if created.dispatcher.empty?
      created
    end

    # The base of every function.
    class Function < Pops::Functions::Function
      class << self
        def dispatch(method, &) = add_dispatch(method, false, &)
        def argument_mismatch(method, &) = add_dispatch(method, true, &)
        def local_types(&) = LocalTypes.new(dispatcher.local_types).instance_eval(&)

        # Without a `dispatch`, the method's own parameters are the signature.
        def dispatch_to(method)
          raise ArgumentError, "the function has no dispatch and no method '#{method}'" unless method_defined?(method)

          parameters = instance_method(method).parameters
          dispatch(method) do
            parameters.each { |sort, name| send(IMPLIED.fetch(sort), 'Any', name || :argument) if IMPLIED.key?(sort) }
          end
        end

        private

        def add_dispatch(method, handles_mismatch, &)
          dispatcher.add(Pops::Functions::Dispatch.new(method, handles_mismatch).tap { |added| added.instance_eval(&) })
        end
      end
    end

    # A function that may ask for the scope of its caller.
    class InternalFunction < Function
      def call_function_with_scope(scope, name, *arguments, &) = scope.call_function(name, arguments, &)
    end

    IMPLIED = { req: :param, opt: :optional_param, rest: :repeated_param }.freeze
    LocalTypes = Struct.new(:definitions) do
      def type(definition) = definitions << definition
    end
    private_constant :IMPLIED, :LocalTypes
  end
end
