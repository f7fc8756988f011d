# frozen_string_literal: true

module Bunraku
  # Makes up for the types that a compile has not loaded, because their schemas came from the cache.
  module SkippedTypes
    class << self
      def loaded?(name) = !Puppet.autoload?(:Type) && !Puppet::Type.loaded_type(name.to_sym).nil?

      # Runs the `require` statements of each file. False if one fails: loading the type itself then says why.
      def run_requires(statements)
        statements.each { |path, code| RubyVM::InstructionSequence.compile(code, path, File.realpath(path)).eval }
        true
      rescue ScriptError, StandardError
        false
      end
    end

    # A constant may be one that such a type's files define, or that of a library which they load if they can.
    module Constants
      def const_missing(name) = Native.load_skipped_types && const_defined?(name) ? const_get(name) : super
    end

    Module.prepend(Constants)
  end
end
