# frozen_string_literal: true

module Puppet
  # The parts of Puppet's evaluator and type system that modules reach for.
  module Pops
    MAX_INTEGER = (2**63) - 1
    MIN_INTEGER = -(2**63)

    Bunraku.autoloads(
      self, 'puppet/pops',
      Evaluator: 'evaluator', Functions: 'functions', Lookup: 'lookup', Serialization: 'serialization', Time: 'time',
      Issues: 'issues', Loaders: 'loaders', MergeStrategy: 'merge_strategy', Patterns: 'utils', Types: 'types',
      Utils: 'utils'
    )

    # The file and line of each call from a manifest into Ruby that is under way, the innermost first.
    module PuppetStack
      def self.stacktrace = Bunraku::Native.call_stack.map { |file, line| [file || 'unknown', line || 0] }
      def self.top_of_stack = stacktrace.first || []
    end

    # Finds the environment's functions and types by name.
    module Loader
      FoundFunction = Struct.new(:name) do
        def call(scope, *arguments, &) = scope.call_function(name, arguments, &)
      end

      TypedName = Struct.new(:type, :name)
      NamedEntry = Struct.new(:typed_name, :value)

      def self.environment = Node::Environment.current
      def self.private_loader = self
      def self.load_typed(typed) = load(typed.type, typed.name)&.then { |value| NamedEntry.new(typed, value) }

      def self.load(sort, name)
        case sort
        when :function then FoundFunction.new(name.to_s) if Bunraku::Native.function?(name.to_s)
        when :type
          type = Bunraku::Native.parse_type(name.to_s.split('::').map(&:capitalize).join('::'))
          type unless type.is_a?(Types::PTypeReferenceType)
        else raise ArgumentError, "bunraku cannot load a #{sort.inspect} for Ruby"
        end
      end
    end
  end
end
