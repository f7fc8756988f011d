# frozen_string_literal: true

module Bunraku
  # Judges, from its syntax, whether a function's file has nowhere to keep anything from one call to the next.
  module Statelessness
    # Variables that outlast a call, and definitions that make a place for them.
    KEEPING_SYNTAX = %i[IASGN IVAR CVASGN CVAR GASGN GVAR CDECL OP_CDECL CLASS MODULE SCLASS DEFS COLON3 ONCE].freeze
    LOCAL_ASSIGNMENTS = %i[LASGN DASGN].freeze
    KEEPING_METHODS = /\A(?:attr|define_|.*(?:_set|eval|_exec|send|send__|adapt)\z|include\z|extend\z|const_get\z)/
    LOADERS = %i[autoload load require require_relative].freeze
    # Any other constant may be a module's helper, with state of its own.
    PLAIN_CONSTANTS = %i[Array Dir Errno File Gem Hash IO Integer JSON Psych Puppet RUBY_VERSION Regexp StandardError
                         String Symbol YAML].freeze
    PUPPET_PARTS = %i[DataBinding Error FileSystem Functions ParseError Pops].freeze

    class << self
      def of?(source)
        stateless?(RubyVM::AbstractSyntaxTree.parse(source), in_method: false)
      rescue SyntaxError
        false
      end

      private

      def stateless?(node, in_method:)
        return true unless node.is_a?(RubyVM::AbstractSyntaxTree::Node)
        return false if keeps?(node, in_method)

        node.children.all? { |child| stateless?(child, in_method: in_method || node.type == :DEFN) }
      end

      def keeps?(node, in_method)
        case node.type
        when *KEEPING_SYNTAX then true
        when *LOCAL_ASSIGNMENTS then !in_method
        when :CONST then !plain_constant?(node.children.first)
        when :COLON2 then node.children.first&.children == [:Puppet] && !PUPPET_PARTS.include?(node.children.last)
        when :CALL, :QCALL, :FCALL, :VCALL then keeping_call?(node, in_method)
        else false
        end
      end

      def keeping_call?(node, in_method)
        name = node.children.grep(Symbol).first
        KEEPING_METHODS.match?(name) || (in_method && node.type == :FCALL && LOADERS.include?(name))
      end

      # The file has run, and has required what it needs; so a name that is still undefined is a slip, and no helper.
      def plain_constant?(name) = PLAIN_CONSTANTS.include?(name) || !Object.const_defined?(name)
    end
  end
end
