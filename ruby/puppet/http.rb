# frozen_string_literal: true

require 'uri'

module Puppet
  # The HTTP client. The program makes each exchange; redirects and retries follow Puppet's rules here.
  module HTTP
    ACCEPT_ENCODING = 'gzip;q=1.0,deflate;q=0.6,identity;q=0.3'
    HEADER_PUPPET_VERSION = 'X-Puppet-Version'

    Bunraku.autoloads(
      self, 'puppet/http',
      Client: 'client', Proxy: 'proxy', Response: 'response', ResponseConverter: 'response_converter',
      ResponseNetHTTP: 'response', Service: 'service', Session: 'session', Site: 'site', StreamedResponse: 'response'
    )

    class HTTPError < Puppet::Error; end
    class ConnectionError < HTTPError; end
    class ProtocolError < HTTPError; end
    class RouteError < HTTPError; end
    class SerializationError < HTTPError; end

    class ResponseError < HTTPError
      attr_reader :response

      def initialize(response)
        super(response.reason)
        @response = response
      end
    end

    class TooManyRedirects < HTTPError
      def initialize(url) = super("#{url} redirects too many times")
    end

    class TooManyRetryAfters < HTTPError
      def initialize(url) = super("#{url} has asked to wait too many times")
    end

    # What Net::HTTP would have raised for a Bunraku::Transfer::Failure.
    def self.ruby_error(failure)
      require 'net/http'
      kind = case failure.kind
             when 'tls' then OpenSSL::SSL::SSLError
             when 'timeout' then failure.sent ? Net::ReadTimeout : Net::OpenTimeout
             else failure.sent ? EOFError : Errno::ECONNREFUSED
             end
      kind.new(failure.message)
    end
  end
end
