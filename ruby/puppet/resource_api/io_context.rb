# frozen_string_literal: true

require_relative 'base_context'

module Puppet
  module ResourceApi
    # A context for using a provider outside a run. It logs to a stream.
    class IOContext < BaseContext
      attr_reader :transport

      def initialize(definition, target = $stderr, transport = nil)
        super(definition)
        @target = target
        @transport = transport
      end

      protected

      def send_log(level, message) = @target.puts("#{level}: #{message}")
    end
  end
end
