# frozen_string_literal: true

module Puppet
  module Util
    # Always CRuby on Linux.
    module Platform
      module_function

      def windows? = false
      def solaris? = false
      def jruby? = false
      def fips_enabled? = File.exist?('/proc/sys/crypto/fips_enabled') && File.read('/proc/sys/crypto/fips_enabled', 1) == '1'
    end
  end
end
