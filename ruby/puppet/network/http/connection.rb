# frozen_string_literal: true

module Puppet
  module Network
    module HTTP
      class RedirectionLimitExceededException < Puppet::Error; end

      # Requests to one server. The replies are Net::HTTP's.
      class Connection
        FORM = { 'Content-Type' => 'application/x-www-form-urlencoded' }.freeze

        attr_reader :verifier

        def initialize(host, port, options = {})
          unknown = options.keys - %i[use_ssl verifier redirect_limit]
          raise Puppet::Error, "a connection has no option #{unknown.first.inspect}" if unknown.any?

          @site = Puppet::HTTP::Site.new(options.fetch(:use_ssl, true) ? 'https' : 'http', host, port)
          @verifier = options[:verifier]
          @redirect_limit = options.fetch(:redirect_limit, 10)
        end

        def address = @site.host
        def port = @site.port
        def use_ssl? = @site.use_ssl?

        %i[get head delete].each do |verb|
          define_method(verb) { |path, headers = nil, options = {}| perform(verb, path, [], headers.to_h, options) }
        end

        %i[post put].each do |verb|
          define_method(verb) do |path, data, headers = nil, options = {}|
            perform(verb, path, [data || ''], FORM.merge(headers.to_h), options)
          end
        end

        %i[get head post].each do |verb|
          define_method(:"request_#{verb}") { |*given, &use| public_send(verb, *given).tap { use&.call(_1) } }
        end

        private

        def perform(verb, path, body, headers, options)
          url = URI("#{@site.addr}/#{path.sub(%r{\Ahttps?://[^/]*}, '').delete_prefix('/')}")
          options = { ssl_context: verifier&.ssl_context, redirect_limit: @redirect_limit }.merge(options.compact)
          reply = Puppet.runtime[:http].public_send(verb, url, *body, headers:, options:)
          Puppet::HTTP::ResponseConverter.to_ruby_response(reply)
        rescue Puppet::HTTP::TooManyRedirects => e
          raise RedirectionLimitExceededException.new(e.message, e)
        rescue Puppet::HTTP::HTTPError => e
          raise([Timeout::Error, EOFError].any? { |kind| e.cause.is_a?(kind) } ? e.cause : e)
        end
      end
    end
  end
end
