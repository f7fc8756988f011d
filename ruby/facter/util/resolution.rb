# frozen_string_literal: true

require_relative '../core/resolvable'

module Facter
  module Util
    # A way to find a fact's value: a block, or a command whose output it is.
    class Resolution < Core::Resolvable
      class << self
        %i[exec execute which with_env absolute_path? expand_command search_paths].each do |name|
          define_method(name) { |*arguments, &block| Core::Execution.send(name, *arguments, &block) }
        end
      end

      attr_accessor :code
      attr_writer :value

      def resolution_type = :simple
      def evaluate(&) = instance_eval(&)

      def setcode(command = nil, &block)
        raise ArgumentError, '`setcode` needs a command or a block' unless command || block

        @code = command ? -> { Core::Execution.exec(command).then { |text| text unless text == '' } } : block
        self
      end

      private

      def resolve_value = @value.nil? ? @code&.call : @value
    end
  end
end
