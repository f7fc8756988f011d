# frozen_string_literal: true

require 'openssl'

module Puppet
  module SSL
    # Makes contexts.
    class SSLProvider
      def create_insecure_context = SSLContext.new(store: store_of([]), verify_peer: false).freeze

      def create_root_context(cacerts:, crls: [], revocation: Puppet[:certificate_revocation])
        SSLContext.new(store: store_of(cacerts, crls, revocation), cacerts:, crls:, revocation:).freeze
      end

      def create_system_context(cacerts:, path: Puppet[:ssl_trust_store], include_client_cert: false)
        store = store_of(cacerts).tap(&:set_default_paths)
        store.add_file(path) if path && File.file?(path) && File.size?(path)
        files = X509::CertProvider.new
        if include_client_cert
          client_cert = files.load_client_cert(Puppet[:certname])
          private_key = files.load_private_key(Puppet[:certname], password: files.load_private_key_password)
        end
        SSLContext.new(store:, cacerts:, revocation: false, **identity(store, client_cert, private_key)).freeze
      end

      def create_context(cacerts:, crls:, private_key:, client_cert:, revocation: Puppet[:certificate_revocation],
                         include_system_store: false)
        missing = { cacerts:, crls:, private_key:, client_cert: }.key(nil)
        raise ArgumentError, "a context needs #{missing}" if missing

        store = store_of(cacerts, crls, revocation)
        store.set_default_paths if include_system_store
        SSLContext.new(store:, cacerts:, crls:, revocation:, **identity(store, client_cert, private_key)).freeze
      end

      def load_context(certname: Puppet[:certname], revocation: Puppet[:certificate_revocation], password: nil,
                       include_system_store: false)
        files = X509::CertProvider.new
        create_context(cacerts: files.load_cacerts(required: true),
                       crls: revocation ? files.load_crls(required: true) : [],
                       private_key: files.load_private_key(certname, required: true, password:),
                       client_cert: files.load_client_cert(certname, required: true),
                       revocation:, include_system_store:)
      rescue OpenSSL::PKey::PKeyError => e
        raise SSLError.new("cannot load the private key of #{certname}: #{e.message}", e)
      end

      def verify_request(request, public_key)
        request.verify(public_key) ? request : raise(SSLError, "the request of #{request.subject} is for another key")
      end

      def print(context, algorithm = 'SHA256')
        context.client_chain.reverse_each do |certificate|
          Puppet.debug { "Verified #{certificate.subject.to_utf8}: #{Digest.new(algorithm, certificate.to_der)}" }
        end
      end

      private

      def store_of(authorities, lists = [], revocation = false)
        OpenSSL::X509::Store.new.tap do |store|
          store.flags = OpenSSL::X509::V_FLAG_CRL_CHECK if revocation
          store.flags = OpenSSL::X509::V_FLAG_CRL_CHECK_ALL if revocation && revocation != :leaf
          authorities.each { |certificate| store.add_cert(certificate) }
          lists.each { |list| store.add_crl(list) }
        end
      end

      def identity(store, client_cert, private_key)
        return {} unless client_cert && private_key
        unless client_cert.public_key.public_to_der == private_key.public_to_der
          raise SSLError, "the certificate of #{client_cert.subject.to_utf8} is for another key"
        end

        { client_cert:, private_key:, client_chain: chain_of(store, client_cert) }
      end

      # A client's certificate may be from an authority that only its server knows.
      def chain_of(store, certificate)
        check = OpenSSL::X509::StoreContext.new(store, certificate, [])
        return check.chain if check.verify || check.error == OpenSSL::X509::V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY

        raise CertVerifyError.new("the certificate of #{check.current_cert.subject.to_utf8} is not valid: " \
                                  "#{check.error_string}", check.error, check.current_cert)
      end
    end
  end
end
