# frozen_string_literal: true

require 'openssl'

module Puppet
  module SSL
    # The names of certificate extensions, from the program's table.
    module Oids
      ROOT = '1.3.6.1.4.1.34380'
      ARCS = { 'puppetlabs' => ROOT, 'ppCertExt' => "#{ROOT}.1", 'ppRegCertExt' => "#{ROOT}.1.1",
               'ppPrivCertExt' => "#{ROOT}.1.2", 'ppAuthCertExt' => "#{ROOT}.1.3" }.freeze
      LAST_NUMBER = 64

      class << self
        def name_of(oid) = Bunraku::Native.oid_name(oid)

        # Teaches Ruby's OpenSSL the names.
        def register_puppet_oids
          @register_puppet_oids ||= PUPPET_OIDS.each { |definition| OpenSSL::ASN1::ObjectId.register(*definition) }
        end

        def subtree_of?(outer, inner, exclusive = false)
          outer, inner = [outer, inner].map { |name| ARCS[name] || Bunraku::Native.oid_of(name) }
          inner.start_with?("#{outer}.") || (!exclusive && inner == outer)
        rescue Puppet::Error
          false
        end

        # The name and value of an extension in ASN.1.
        def describe(extension)
          oid, *, bytes = extension.value
          value = subtree_of?(ROOT, oid.oid) ? string_in(bytes.value) : OpenSSL::X509::Extension.new(extension).value
          { 'oid' => oid.sn || name_of(oid.oid), 'value' => value }
        end

        private

        # Old certificates hold the bare string.
        def string_in(bytes)
          value = OpenSSL::ASN1.decode(bytes).value
          (value.is_a?(String) ? value : bytes).dup.force_encoding('UTF-8')
        rescue OpenSSL::OpenSSLError, TypeError
          bytes.dup.force_encoding('UTF-8')
        end
      end

      numbered = ARCS.values_at('ppRegCertExt', 'ppAuthCertExt').product([*1..LAST_NUMBER]).map { _1.join('.') }
      named = numbered.to_h { |oid| [name_of(oid), oid] }.reject { |name, oid| name == oid }
      PUPPET_OIDS = ARCS.merge(named).map { |name, oid| [oid, name, name] }.freeze
    end
  end
end
