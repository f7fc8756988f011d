# frozen_string_literal: true

module Puppet
  # Certificates, and what a connection trusts and shows.
  module SSL
    CA_NAME = 'ca'

    Bunraku.autoloads(
      self, 'puppet/ssl',
      Base: 'base', Certificate: 'certificate', CertificateRequest: 'certificate_request', Digest: 'digest',
      Oids: 'oids', SSLContext: 'ssl_context', SSLProvider: 'ssl_provider'
    )

    class SSLError < Puppet::Error; end
    class CertMismatchError < SSLError; end

    class CertVerifyError < SSLError
      attr_reader :code, :cert

      def initialize(message, code = nil, cert = nil)
        super(message)
        @code = code
        @cert = cert
      end
    end

    # A context, and the host that it is for.
    class Verifier
      attr_reader :ssl_context

      def initialize(_hostname, ssl_context)
        @ssl_context = ssl_context
      end

      def reusable?(other) = other.instance_of?(self.class) && other.ssl_context.equal?(ssl_context)

      # Makes a Net::HTTP send by this context.
      def setup_connection(http)
        http.extend(Bunraku::NetHTTPTransport).native_tls = (ssl_context || Puppet.lookup(:ssl_context)).native_tls
      end
    end
  end
end
