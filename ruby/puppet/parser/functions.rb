# frozen_string_literal: true

module Puppet
  module Parser
    # The 3.x function API. Such a function is a method of the scope, which takes its arguments as one array.
    module Functions
      # Every scope has these methods.
      module Defined; end

      # Puppet's own functions that can be called in the old way, by whether they have a result.
      CORE = {
        rvalue: %i[digest extlookup file fqdn_rand generate inline_template md5 scanf sha1 sha256 shellquote sprintf
                   tagged template versioncmp],
        statement: %i[contain create_resources fail include realize require tag debug info notice warning err alert
                      emerg crit],
        modern: %i[assert_type binary_file break defined dig each epp filter find_file hiera hiera_array hiera_hash
                   hiera_include inline_epp lest lookup map match new next reduce regsubst return reverse_each slice
                   split step strftime then type with]
      }.freeze

      # What `Functions.autoloader` gives.
      module Autoloader
        def self.load(name, _environment = nil) = Functions.function(name) != false
        def self.loaded?(name) = Functions.defined_by_module?(name)

        def self.loadall(_environment = nil)
          files = Bunraku::Native.list_libraries('puppet/parser/functions')
          files.each { |file| load(File.basename(file, '.rb')) }
        end
      end

      @functions = {}

      class << self
        def newfunction(name, options = {}, &)
          info = { name: "function_#{name}", arity: options[:arity] || -1, type: options[:type] || :statement }
          raise DevError, 'a function is a :statement or an :rvalue' unless %i[statement rvalue].include?(info[:type])

          body = :"real_function_#{name}"
          Defined.define_method(body, &)
          Defined.define_method(info[:name]) do |arguments = nil, *|
            Functions.check_arguments(name, info[:arity], arguments)
            # The program makes its own copy of the result.
            copied = Bunraku::Calls.from_program?(arguments)
            result = __send__(body, arguments)
            (copied ? result : Functions.without_undef(result)) if info[:type] == :rvalue
          end
          @functions[name.to_sym] = info
        end

        # The name of the function's method, which this loads if need be; false if there is no such function.
        def function(name, _environment = nil)
          name = name.to_sym
          load_function(name) unless @functions.key?(name)
          @functions.dig(name, :name) || false
        end

        # A module's function of that name is loaded again when it is next called.
        def forget(name)
          Defined.remove_method(:"function_#{name}", :"real_function_#{name}") if @functions.delete(name.to_sym)
        end

        def rvalue?(name, _environment = nil) = @functions.dig(name.to_sym, :type) == :rvalue
        def arity(name, _environment = nil) = @functions.dig(name.to_sym, :arity) || -1
        def autoloader = Autoloader
        def defined_by_module?(name) = @functions.key?(name.to_sym) && !@functions[name.to_sym][:core]

        def check_arguments(name, arity, arguments)
          raise ArgumentError, "function_#{name} takes its arguments in one array" unless arguments.is_a?(Array)
          return if arity.negative? ? arguments.size >= ~arity : arguments.size == arity

          wanted = arity.negative? ? "minimum #{~arity}" : arity
          raise ArgumentError, "#{name}(): Wrong number of arguments given (#{arguments.size} for #{wanted})"
        end

        def without_undef(value)
          case value
          when :undef then nil
          when Array then value.map { |element| without_undef(element) }
          when Hash then value.to_h { |key, element| [without_undef(key), without_undef(element)] }
          else value
          end
        end

        private

        def load_function(name)
          file = Bunraku::Modules.find("puppet/parser/functions/#{name}.rb") if name.match?(/\A[\w-]+\z/)
          return load(file) if file

          type, = CORE.find { |_, names| names.include?(name) }
          define_core(name, type)[:core] = true if type
        end

        def define_core(name, type)
          return newfunction(name, type:) { |arguments| call_function(name, arguments) } unless type == :modern

          newfunction(name, type: :rvalue) do |_|
            raise ParseError, "'#{name}' cannot be called as function_#{name}; write call_function('#{name}', [...])"
          end
        end
      end
    end
  end
end
