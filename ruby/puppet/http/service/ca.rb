# frozen_string_literal: true

module Puppet
  module HTTP
    # The CA's routes. Most methods give the reply and its PEM.
    class Service::Ca < Service
      API = '/puppet-ca/v1'
      SETTINGS = %i[ca_server ca_port].freeze
      TEXT = { 'Accept' => 'text/plain', 'Content-Type' => 'text/plain' }.freeze

      def get_certificate(name, **options) = fetch_pem("/certificate/#{name}", **options)
      def get_certificate_revocation_list(**options) = fetch_pem('/certificate_revocation_list/ca', **options)

      def put_certificate_request(name, request, ssl_context: nil)
        ask(:put, "/certificate_request/#{name}", request.to_pem, headers: TEXT, ssl_context:)
      end

      def post_certificate_renewal(ssl_context)
        ask(:post, '/certificate_renewal', '', headers: TEXT, ssl_context:).then { |reply| [reply, reply.body.to_s] }
      end

      private

      def fetch_pem(path, if_modified_since: nil, ssl_context: nil)
        headers = { 'Accept' => 'text/plain', 'If-Modified-Since' => if_modified_since&.httpdate }
        ask(:get, path, headers:, ssl_context:).then { |reply| [reply, reply.body.to_s] }
      end
    end
  end
end
