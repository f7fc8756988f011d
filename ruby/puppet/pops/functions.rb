# frozen_string_literal: true

module Puppet
  module Pops
    module Functions
      # What an instance of a function can do.
      class Function
        def self.dispatcher = @dispatcher ||= Dispatcher.new(name)

        attr_reader :loader

        def initialize(_closure_scope, loader)
          @loader = loader
        end

        def call(scope, *arguments, &) = self.class.dispatcher.dispatch(self, scope, arguments, &)
        def closure_scope = Bunraku::Compilation.current.topscope
        def call_function(name, *arguments, &) = closure_scope.call_function(name, arguments, &)
        def inspect = "#<function #{self.class.name}>"
      end

      # A function's overloads. The program parses their types and chooses among them.
      class Dispatcher
        attr_reader :dispatchers, :local_types

        def initialize(name)
          @name = name
          @dispatchers = []
          @local_types = []
        end

        def add(dispatch) = @dispatchers << dispatch
        def empty? = @dispatchers.empty?

        def overloads
          @overloads ||= Bunraku::Native.new_overloads(@name, @dispatchers.map(&:description), @local_types)
        end

        def dispatch(function, scope, arguments, &block)
          chosen = Bunraku::Native.choose_overload(overloads, arguments, Bunraku::Lambda.describe(block))
          result = @dispatchers[chosen].invoke(function, scope.id, arguments, &block)
          Bunraku::Native.check_result(overloads, chosen, result)
          result
        end
      end

      # One overload. A `dispatch` block runs with this as `self`.
      class Dispatch
        def initialize(method, handles_mismatch)
          @method = method
          @handles_mismatch = handles_mismatch
          @parameters = []
          @required = 0
          @injected = []
        end

        def param(type, name) = add(type, name, required: true)
        alias required_param param
        def optional_param(type, name) = add(type, name)
        def repeated_param(type, name) = add(type, name, repeats: true)
        alias optional_repeated_param repeated_param
        def required_repeated_param(type, name) = add(type, name, required: true, repeats: true)
        def return_type(type) = @result = type
        def scope_param = inject(:scope)
        def cache_param = inject(:cache)

        def block_param(*type_and_name)
          optional_block_param(*type_and_name)
          @block_required = true
        end
        alias required_block_param block_param

        def optional_block_param(*type_and_name)
          raise ArgumentError, 'a dispatch can have only one block' if @block

          @block = type_and_name.size == 2 ? type_and_name.first : 'Callable'
        end

        def description
          { 'parameters' => @parameters, 'required' => @required, 'repeats' => @repeats, 'block' => @block,
            'block_required' => @block_required, 'result' => @result, 'handles_mismatch' => @handles_mismatch,
            'method' => @method.to_s }
        end

        def invoke(function, scope_id, arguments, &)
          result = function.__send__(@method, *(@injected.empty? ? arguments : weave(scope_id, arguments)), &)
          @handles_mismatch ? raise(ArgumentError, "'#{function.class.name}' #{result}") : result
        end

        private

        def add(type, name, required: false, repeats: false)
          raise ArgumentError, "the name of the parameter '#{name}' must be a Symbol" if name.is_a?(String)
          raise ArgumentError, "the parameter '#{name}' follows a repeated one or the block" if @repeats || @block

          if required && @required < @parameters.size
            raise ArgumentError, "the parameter '#{name}' follows an optional one"
          end

          @parameters << [name.to_s, type]
          @required += 1 if required
          @repeats = repeats
        end

        def inject(what) = @injected << [@parameters.size + @injected.size, what]

        def weave(scope_id, arguments)
          @injected.each_with_object(arguments.dup) do |(position, what), woven|
            value = what == :scope ? Bunraku::Compilation.scope(scope_id) : Bunraku::Compilation.current
            woven.insert([position, woven.size].min, value)
          end
        end
      end
    end
  end
end
