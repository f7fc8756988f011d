# frozen_string_literal: true

module Puppet
  module HTTP
    # A part of a Puppet server's API. A reply that is not a success raises ResponseError.
    class Service
      Bunraku.autoloads(
        self, 'puppet/http/service',
        Ca: 'ca', Compiler: 'compiler', FileServer: 'file_server', Puppetserver: 'puppetserver', Report: 'report'
      )

      CLASSES = { ca: :Ca, fileserver: :FileServer, puppet: :Compiler, puppetserver: :Puppetserver,
                  report: :Report }.freeze
      SERVICE_NAMES = CLASSES.keys.freeze
      API = '/puppet/v3'
      SETTINGS = %i[server serverport].freeze
      BYTES = { 'Accept' => 'application/octet-stream' }.freeze

      def self.valid_name?(name) = CLASSES.key?(name)

      def self.create_service(client, session, name, server = nil, port = nil)
        kind = const_get(CLASSES.fetch(name) { raise ArgumentError, "Unknown service #{name}" })
        usual_server, usual_port = kind::SETTINGS.map { |setting| Puppet[setting] }
        kind.new(client, session, URI("https://#{server || usual_server}:#{port || usual_port}#{kind::API}"))
      end

      attr_reader :url

      def initialize(client, session, url)
        @client = client
        @session = session
        @url = url
      end

      def with_base_url(path) = url.dup.tap { |whole| whole.path += Util.uri_encode(path) }
      def connect(ssl_context: nil) = @client.connect(url, options: { ssl_context: })

      private

      def add_puppet_headers(headers)
        extra = Puppet[:http_extra_headers].to_h { |name, *value| [name, value.join(':')] }
        extra.reject { |_, value| value.empty? }.merge(headers)
      end

      def ask(verb, path, *body, headers: {}, ssl_context: nil, **params)
        headers = add_puppet_headers({ 'Accept' => 'application/json' }.merge(headers))
        details = { headers:, params:, options: { ssl_context: } }
        response = @client.public_send(verb, with_base_url(path), *body, **details) do |it|
          block_given? && it.success? ? yield(it) : it.body
        end
        response.success? ? response : raise(ResponseError, response)
      end

      def send_json(verb, path, data, **params)
        ask(verb, path, data.to_json, headers: { 'Content-Type' => 'application/json' }, **params)
      end

      def data_in(response)
        JSON.parse(response.body, max_nesting: false)
      rescue JSON::ParserError => e
        raise SerializationError.new("the reply from #{url.host} is not JSON", e)
      end
    end
  end
end
