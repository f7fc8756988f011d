# frozen_string_literal: true

module Puppet
  module Util
    # Always CRuby on Linux.
    module Platform
      FIPS_SWITCH = '/proc/sys/crypto/fips_enabled'

      module_function

      def windows? = false
      def solaris? = false
      def jruby? = false
      def jruby_fips? = false
      def default_paths = %w[/usr/sbin /sbin]
      def fips_enabled? = File.exist?(FIPS_SWITCH) && File.read(FIPS_SWITCH, 1) == '1'
    end
  end
end
