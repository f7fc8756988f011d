# frozen_string_literal: true

module Puppet
  module Util
    # `Puppet.features.NAME?`: whether the machine has something. Modules add tests in lib/puppet/feature.
    class Feature
      LIBRARIES = {
        syslog: 'syslog', ldap: 'ldap', libshadow: 'shadow', openssl: 'openssl', sqlite: 'sqlite3', zlib: 'zlib',
        hocon: 'hocon', msgpack: 'msgpack', selinux: 'selinux', ssh: 'net/ssh', telnet: 'net/telnet',
        cfpropertylist: 'cfpropertylist', diff: 'diff/lcs'
      }.freeze

      def self.standard
        new.tap do |features|
          LIBRARIES.each { |name, library| features.add(name, libs: library) }
          %i[posix manages_symlinks].each { |name| features.add(name) }
          features.add(:microsoft_windows) { false }
          features.add(:root) { Process.uid.zero? }
          features.add(:libuser) { File.executable?('/usr/sbin/lgroupadd') && File.exist?('/etc/libuser.conf') }
        end
      end

      # A test that gives nil is tried again, since the run may go on to install what it looks for.
      def add(name, options = {}, &test)
        test ||= -> { Array(options[:libs]).each { |library| require library } }
        result = nil
        define_singleton_method(:"#{name}?") do
          result = try(name, test) if result.nil?
          result ? true : false
        end
      end

      def method_missing(method, *)
        return super unless method.end_with?('?')

        file = Bunraku::Modules.find("puppet/feature/#{method.to_s.chop}.rb")
        require file if file
        singleton_class.method_defined?(method) && public_send(method)
      end

      def respond_to_missing?(*) = false

      private

      def try(name, test)
        test.call
      rescue StandardError, ScriptError => e
        Warnings.debug_once("The feature '#{name}' is absent: #{e.message}")
        nil
      end
    end
  end
end
