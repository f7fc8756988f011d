# frozen_string_literal: true

require_relative '../core/resolvable'

module Facter
  module Util
    # A way to find a fact's value: a block, or a command whose output it is.
    class Resolution < Core::Resolvable
      class << self
        include Core::Execution
        public :exec, :execute, :which, :with_env, :absolute_path?, :expand_command, :search_paths
      end

      attr_accessor :code
      attr_writer :value

      def resolution_type = :simple
      def evaluate(&) = instance_eval(&)

      def setcode(command = nil, &block)
        raise ArgumentError, '`setcode` needs a command or a block' unless command || block

        @code = command ? -> { output_of(command) } : block
        self
      end

      private

      def output_of(command) = Core::Execution.execute(command, on_fail: nil).then { |text| text unless text == '' }
      def resolve_value = @value.nil? ? @code&.call : @value
    end
  end
end
