# frozen_string_literal: true

module Puppet
  module Util
    # `Puppet.features.NAME?`: whether the machine has something. Modules add tests in lib/puppet/feature.
    class Feature
      # These are there from the start. Each is a test, or the libraries that must load.
      BASE = {
        syslog: 'syslog', ldap: 'ldap', libshadow: 'shadow', openssl: 'openssl', sqlite: 'sqlite3',
        diff: %w[diff/lcs diff/lcs/hunk], minitar: 'archive/tar/minitar', usage: 'rdoc/usage', hiera: 'hiera',
        puppetserver_ca: 'puppetserver/ca', posix: -> { true }, manages_symlinks: -> { true },
        microsoft_windows: -> { false }, root: -> { Process.uid.zero? }
      }.freeze

      # Puppet loads these on first use, so a module's file of the same name comes before them.
      OVERRIDABLE = {
        zlib: 'zlib', hocon: 'hocon', msgpack: 'msgpack', selinux: 'selinux', ssh: 'net/ssh', telnet: 'net/telnet',
        cfpropertylist: 'cfpropertylist', hiera_eyaml: 'hiera/backend/eyaml/parser/parser', pe_license: 'pe_license',
        pson: 'puppet/external/pson', bolt: -> { false }, eventlog: -> { false },
        libuser: -> { File.executable?('/usr/sbin/lgroupadd') && File.exist?('/etc/libuser.conf') }
      }.freeze

      def self.standard
        new('puppet/feature').tap { |features| BASE.each { |name, test| features.send(:add_standard, name, test) } }
      end

      def self.standard?(name) = name == 'base' || OVERRIDABLE.key?(name.to_sym)

      attr_reader :path

      def initialize(path)
        @path = path
        @results = {}
        @errors = {}
      end

      # A test that gives nil is tried again, since the run may go on to install what it looks for.
      def add(name, options = {}, &)
        @results.delete(name)
        singleton_class.remove_method(:"#{name}?") if singleton_class.method_defined?(:"#{name}?", false)
        define_singleton_method(:"#{name}?") do
          retrying = @results.key?(name) && @results[name].nil? && Puppet[:always_retry_plugins]
          notice_new_gems if retrying
          @results[name] = test(name, options, &) if retrying || !@results.key?(name)
          @results[name] ? true : false
        end
      end

      def test(name, options)
        block_given? ? yield : Array(options[:libs]).each { |library| require library }
      rescue StandardError, ScriptError => e
        @errors[name.to_sym] = e.message.lines.first.to_s.chomp
        Warnings.debug_once("The feature '#{name}' is absent: #{e.message}")
        nil
      end

      # The error with which its test ended, or nil.
      def why_absent(name) = @errors[name.to_sym]
      def load = Bunraku::Native.list_libraries(path).each { |file| require file }

      def method_missing(method, *)
        return super unless method.end_with?('?')

        name = method.to_s.chop.to_sym
        file = Bunraku::Modules.find("#{path}/#{name}.rb")
        test(name, libs: file) if file
        add_standard(name, OVERRIDABLE[name]) if OVERRIDABLE.key?(name) && !respond_to?(method)
        respond_to?(method) && public_send(method)
      end

      def respond_to_missing?(*) = false

      private

      def add_standard(name, test) = test.is_a?(Proc) ? add(name) { test.call } : add(name, libs: test)
      def notice_new_gems = (Gem::Specification.reset if defined?(Gem::Specification))
    end
  end
end
