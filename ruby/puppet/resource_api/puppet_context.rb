# frozen_string_literal: true

require_relative 'base_context'

module Puppet
  module ResourceApi
    # The context of a run.
    class PuppetContext < BaseContext
      def device = Util::NetworkDevice.current || super
      def transport = device.transport

      protected

      def send_log(level, message) = Util::Log.create(level:, message:)
    end
  end
end
