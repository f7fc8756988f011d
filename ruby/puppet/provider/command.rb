# frozen_string_literal: true

module Puppet
  class Provider
    # A program that a provider has declared. The block of `has_command` runs in it.
    class Command
      attr_reader :name, :executable

      def initialize(name, executable, resolver = Util, executor = Util::Execution, options = nil)
        @name = name
        @executable = executable
        @resolver = resolver
        @executor = executor
        @options = options || { failonfail: true, combine: true, custom_environment: {} }
      end

      def is_optional = @optional = true
      def optional? = @optional
      def environment(variables) = @options[:custom_environment].update(variables)

      def execute(*arguments)
        program = @resolver.which(@executable) or raise MissingCommand, "Command #{@name} is missing"
        @executor.execute([program, *arguments], @options)
      end
    end
  end
end
