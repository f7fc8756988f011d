# frozen_string_literal: true

module Bunraku
  # Where the program enters Ruby functions. Scopes arrive as ids.
  module Calls
    NOT_FOUND = Object.new.freeze

    class << self
      # The program has chosen the overload, unless the function overrides `call`.
      def modern(function, overload, scope, arguments, block)
        return function.call(Compilation.scope(scope), *arguments, &block) unless overload

        function.class.dispatcher.dispatchers[overload].invoke(function, scope, arguments, &block)
      end

      # A Hiera backend, whose last argument is its context.
      def backend(function, overload, scope, arguments, block)
        result = NOT_FOUND
        catch(:no_such_key) { result = modern(function, overload, scope, arguments, block) }
        result
      end

      def legacy(method, scope, arguments)
        @legacy_arguments = arguments
        Compilation.scope(scope).__send__(method, arguments)
      end

      # Whether these are the arguments of the call that the program has just made. Only the first to ask is told so.
      def from_program?(arguments)
        given = @legacy_arguments
        @legacy_arguments = nil
        arguments.equal?(given)
      end
    end
  end
end
