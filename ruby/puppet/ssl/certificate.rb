# frozen_string_literal: true

module Puppet
  module SSL
    # A certificate.
    class Certificate < Base
      wraps OpenSSL::X509::Certificate

      def self.subject_alt_names_for(certificate)
        certificate.extensions.find { |extension| extension.oid == 'subjectAltName' }&.value.to_s.split(/\s*,\s*/)
      end

      def subject_alt_names = Certificate.subject_alt_names_for(content)
      def expiration = content&.not_after
      def unmunged_name = Certificate.name_from_subject(content.subject)

      def custom_extensions
        all = content.extensions.map { |extension| Oids.describe(OpenSSL::ASN1.decode(extension.to_der)) }
        all.select { |it| %w[ppRegCertExt ppPrivCertExt ppAuthCertExt].any? { |arc| Oids.subtree_of?(arc, it['oid']) } }
      end
    end
  end
end
