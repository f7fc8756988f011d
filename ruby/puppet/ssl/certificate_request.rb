# frozen_string_literal: true

module Puppet
  module SSL
    # A request for a certificate, as an autosigning program reads one.
    class CertificateRequest < Base
      EXTENSION_ATTRIBUTES = %w[extReq msExtReq].freeze

      wraps OpenSSL::X509::Request

      def request_extensions
        attribute = content.attributes.find { |candidate| EXTENSION_ATTRIBUTES.include?(candidate.oid) }
        attribute ? attribute.value.first.map { |extension| Oids.describe(extension) } : []
      end

      def subject_alt_names
        names = request_extensions.select { |extension| extension['oid'] == 'subjectAltName' }
        names.flat_map { |extension| extension['value'].split(/\s*,\s*/) }.sort.uniq
      end

      def custom_attributes
        others = content.attributes.reject { |attribute| EXTENSION_ATTRIBUTES.include?(attribute.oid) }
        others.map { |attribute| { 'oid' => Oids.name_of(attribute.oid), 'value' => attribute.value.first.value } }
      end
    end
  end
end
