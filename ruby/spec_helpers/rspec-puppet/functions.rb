# frozen_string_literal: true

module RSpec::Puppet
  # For the examples about a function, which is called in the top scope of a compile of its own.
  module FunctionExampleGroup
    include FunctionMatchers
    include ManifestMatchers
    include Support

    # `subject`. Specs put their mocks on `func`, which for the 4.x API is the function's own instance.
    class Subject
      attr_reader :func_name, :func

      def initialize(name, function, scope)
        @func_name = name
        @func = function
        @scope = scope
      end

      # A manifest's values are often frozen, so a function that changes its arguments is to fail here too.
      def execute(*arguments, &)
        func.call(@scope, *deep_freeze(arguments), &)
      ensure
        Bunraku::Specs::Logs.take_from_program
      end

      def call(_scope, *arguments) = execute(*arguments)

      private

      def deep_freeze(value)
        (value.is_a?(Hash) ? value.flatten : value).each { |part| deep_freeze(part) } if value in Array | Hash
        (value in Array | Hash | String) ? value.freeze : value
      end
    end

    def subject = @subject ||= find_function
    def scope = @scope ||= Bunraku::Specs::Compiles.scope(function_input)
    def call_function(name, *arguments) = scope.call_function(name, arguments)

    # Nil if there is none.
    def find_function(name = self.class.top_level_description)
      within = scope
      function = Bunraku::Native.spec_function(name) || ::Puppet::Pops::Loader.load(:function, name)
      function && Subject.new(name, function, within)
    end

    # With all that the function has declared so far.
    def catalogue
      scope
      Bunraku::Native.spec_refresh
      Bunraku::Specs::Catalog.new(function_input)
    end

    private

    def compiler = scope.compiler
    def function_input = @function_input ||= compile_input(:function, pre_cond || site_pp_str)
  end
end
