# frozen_string_literal: true

module Puppet
  module HTTP
    # The routes that are outside Puppet's own API.
    class Service::Puppetserver < Service
      API = ''

      def get_simple_status(ssl_context: nil)
        reply = ask(:get, '/status/v1/simple/server', headers: { 'Accept' => '*/*' }, ssl_context:)
        [reply, reply.body.to_s]
      end
    end
  end
end
