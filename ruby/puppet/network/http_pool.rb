# frozen_string_literal: true

module Puppet
  module Network
    # Makes connections that resemble Net::HTTP's.
    module HttpPool
      class << self
        attr_writer :http_client_class

        def http_client_class = @http_client_class || HTTP::Connection

        def http_instance(host, port, use_ssl = true, verify_peer = true)
          context = SSL::SSLProvider.new.create_insecure_context if use_ssl && !verify_peer
          http_client_class.new(host, port, use_ssl:, verifier: SSL::Verifier.new(host, context))
        end

        def connection(host, port, use_ssl: true, ssl_context: nil)
          raise ArgumentError, "a connection to https://#{host}:#{port} needs an ssl_context" if use_ssl && !ssl_context

          http_client_class.new(host, port, use_ssl:, verifier: SSL::Verifier.new(host, ssl_context))
        end
      end
    end
  end
end
