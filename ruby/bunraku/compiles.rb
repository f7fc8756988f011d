# frozen_string_literal: true

module Bunraku
  # A compile that Ruby started has failed. `name` is the error's stable name, and `diagnostic` is what a command would
  # print. `file` is nil for the main code, and `line` is nil if there is no location.
  class CompileError < Puppet::Error
    attr_reader :name, :file, :line, :diagnostic

    def initialize(message, name, file, line, diagnostic)
      super(message)
      @name = name
      @file = file unless file.empty?
      @line = line unless line.zero?
      @diagnostic = diagnostic
    end
  end

  # What lies behind `Bunraku.compile`.
  module Compiles
    def self.run(code, node:, facts: {}, trusted: nil)
      raise Puppet::Error, 'this command does not let Ruby start a compile' unless Native.respond_to?(:compile_catalog)

      result = Native.compile_catalog(code, node, facts, trusted)
      result.is_a?(Hash) ? result : raise(CompileError.new(*result))
    end
  end
end
