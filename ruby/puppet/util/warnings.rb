# frozen_string_literal: true

module Puppet
  module Util
    # Messages that are logged once.
    module Warnings
      @seen = {}

      def self.first_time?(key) = !@seen.key?(key) && @seen.store(key, true)
      def self.forget = @seen.clear

      module_function

      def clear_warnings = Warnings.forget.then { nil }
      def notice_once(message) = (Puppet.notice(message) if Warnings.first_time?([self.class, message]))
      def debug_once(message) = (Puppet.debug(message) if Warnings.first_time?([self.class, message]))
      def warnonce(message) = (Puppet.warning(message) if Warnings.first_time?([self.class, message]))
    end
  end
end
