# frozen_string_literal: true

module Puppet
  module HTTP
    # Finds the server for each service, as the agent does, and keeps to it.
    class Session
      CAP_JSON = 'json'
      CAP_LOCALES = 'locales'

      def initialize(client, _resolvers = nil)
        @client = client
        @services = {}
      end

      # A `url` with a host names the server itself.
      def route_to(name, url: nil, ssl_context: nil)
        raise ArgumentError, "Unknown service #{name}" unless Service.valid_name?(name)
        return @services[name] ||= chosen_service(name) if url&.host.to_s.empty?

        Service.create_service(@client, self, name, url.host, url.port).tap { |service| service.connect(ssl_context:) }
      end

      # Every server since Puppet 5 has both.
      def supports?(name, capability) = @services.key?(name) && [CAP_JSON, CAP_LOCALES].include?(capability)

      private

      def chosen_service(name)
        host, _, port = Bunraku::Native.choose_server(name.to_s).rpartition(':')
        Service.create_service(@client, self, name, host, port.to_i)
      rescue Puppet::Error => e
        raise RouteError.new("No more routes to #{name}: #{e.message}", e)
      end
    end
  end
end
