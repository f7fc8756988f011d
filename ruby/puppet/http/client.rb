# frozen_string_literal: true

module Puppet
  module HTTP
    # Options: ssl_context, include_system_store, basic_auth and redirect_limit. With neither of the first two, https
    # trusts the site's CA alone and shows this machine's certificate.
    class Client
      Request = Struct.new(:verb, :url, :headers, :body)
      private_constant :Request

      REDIRECTS = [301, 302, 307].freeze
      BUSY = [429, 503].freeze

      def initialize(ssl_context: nil, system_ssl_context: nil, redirect_limit: 10, retry_limit: 100, **)
        @ssl_context = ssl_context
        @system_ssl_context = system_ssl_context
        @redirect_limit = redirect_limit
        @retry_limit = retry_limit
      end

      def get(url, **details, &) = perform('GET', url, nil, **details, &)
      def head(url, **details) = perform('HEAD', url, nil, **details)
      def delete(url, **details) = perform('DELETE', url, nil, **details)
      def put(url, body, **details) = perform('PUT', url, checked_body('put', body, **details), **details)
      def post(url, body, **details, &) = perform('POST', url, checked_body('post', body, **details), **details, &)

      def create_session = Session.new(self)

      def default_ssl_context
        SSL::SSLProvider.new.load_context(password: X509::CertProvider.new.load_private_key_password)
      end

      # The program keeps the connections, and closes them itself.
      def close = @ssl_context = @system_ssl_context = nil

      # Checks that the server answers, or yields a Net::HTTP for it.
      def connect(url, options: {}, &use)
        return head(URI.join(url, '/'), options: options.merge(redirect_limit: nil)).then { nil } unless use

        require 'net/http'
        http = Net::HTTP.new(url.hostname, url.port, nil).extend(Bunraku::NetHTTPTransport)
        http.use_ssl = url.scheme == 'https'
        http.native_tls = tls_for(url, options)
        http.start(&use)
      end

      private

      def checked_body(verb, body, headers: {}, **)
        raise ArgumentError, "'#{verb}' requires a string 'body' argument" unless body.is_a?(String)
        return body if headers.any? { |name, value| value && name.to_s.casecmp?('content-type') }

        raise ArgumentError, "'#{verb}' requires a 'content-type' header"
      end

      def perform(verb, url, body, headers: {}, params: {}, options: {})
        request = first_request(verb, url, body, headers, params, options)
        limit = options.fetch(:redirect_limit, @redirect_limit)
        redirects = waits = 0
        loop do
          seconds = exchange(request, options) do |response|
            if limit && REDIRECTS.include?(response.code)
              raise TooManyRedirects, request.url if (redirects += 1) > limit

              next redirect(request, response)
            end
            asked = seconds_to_wait(response) and next asked

            block_given? ? yield(response) : response.body
            return response.tap(&:drain)
          end
          next unless seconds
          raise TooManyRetryAfters, request.url if (waits += 1) > @retry_limit

          Puppet.warning("#{request.url.host} is busy; trying again in #{seconds} seconds")
          sleep(seconds)
        end
      end

      def first_request(verb, url, body, headers, params, options)
        raise ArgumentError, "not an HTTP URI: give a URI, not a #{url.class}" unless url.is_a?(URI::HTTP) && url.host

        fields = { HEADER_PUPPET_VERSION => Puppet.version }
        headers.each { |name, value| set_header(fields, name.to_s, value) }
        account = options[:basic_auth]&.values_at(:user, :password) || ([url.user, url.password] if url.password)
        set_header(fields, 'Authorization', "Basic #{[account.join(':')].pack('m0')}") if account
        url = without_account(url)
        url.query = encode_params(params) unless params.empty?
        Request.new(verb, url, fields, body)
      end

      def set_header(fields, name, value)
        fields.delete_if { |other, _| other.casecmp?(name) }
        fields[name] = value.to_s.strip unless value.nil?
      end

      def without_account(url) = URI(url.to_s.sub(%r{\A(\w+://)[^/?#]*@}, '\1'))

      def encode_params(params)
        pairs = params.flat_map { |name, values| [values].flatten(1).compact.map { |value| [name, value] } }
        pairs.map do |name, value|
          case value
          when true, false, String, Symbol, Integer, Float then "#{name}=#{Util.uri_query_encode(value.to_s)}"
          else raise SerializationError, "a query cannot hold a value of the class #{value.class}"
          end
        end.join('&')
      end

      def exchange(request, options)
        url = request.url
        open_transfer(request, options) do |transfer|
          Puppet.debug { "HTTP #{request.verb} #{url.to_s[/[^?]*/]} returned #{transfer.code} #{transfer.reason}" }
          yield StreamedResponse.new(url, transfer, bodiless: request.verb == 'HEAD')
        end
      rescue Bunraku::Transfer::Failure => e
        raise SSL::CertVerifyError, e.message if e.kind == 'tls' && !e.message.include?(' alert ')

        cause = HTTP.ruby_error(e)
        raise (e.sent ? HTTPError : ConnectionError).new(e.message, cause), cause: cause
      end

      def open_transfer(request, options, &)
        verb, url, headers, body = *request
        return yield Bunraku::StoreTransfer.new(verb, url, body) if url.host == Bunraku::StoreTransfer::HOST

        Bunraku::Transfer.open(verb, url.to_s, headers, body, tls_for(url, options), &)
      end

      # Changes the request, and gives nil.
      def redirect(request, response)
        location = response['location'] or raise ProtocolError, "#{request.url.host} redirects, but names no location"
        target = without_account(request.url.merge(location))
        unless target.scheme == 'https' || [target.scheme, request.url.scheme].all?('http')
          raise ProtocolError, "#{request.url.host} redirects to #{target.to_s[/[^?]*/]}, which is no https address"
        end

        moved = Site.from_uri(target) != Site.from_uri(request.url)
        secrets = moved && !Puppet[:location_trusted] ? %w[authorization cookie] : []
        ['host', *secrets].each { |name| set_header(request.headers, name, nil) }
        request.url = target
        nil
      rescue URI::InvalidURIError => e
        raise ProtocolError.new("#{request.url.host} redirects to an invalid location", e)
      end

      def seconds_to_wait(response)
        asked = BUSY.include?(response.code) && response['retry-after'] or return
        seconds = Bunraku::Native.retry_after(asked) or raise ProtocolError, "Retry-After is not a time: #{asked}"
        [seconds, Puppet[:runinterval]].min
      end

      def tls_for(url, options)
        return {} unless url.scheme == 'https'

        given, system = options.values_at(:ssl_context, :include_system_store)
        raise HTTPError, 'give either ssl_context or include_system_store, not both' if given && system

        given ||= system ? @system_ssl_context : @ssl_context || Context.overridden(:ssl_context)
        given ? given.native_tls : own_tls(system)
      end

      def own_tls(system)
        needed = [Puppet[:localcacert], Puppet[:hostcert], *(Puppet[:hostprivkey] unless Bunraku::Native.key_hidden?)]
        missing = needed.find { |path| !File.exist?(path) }
        if missing && !system
          raise Puppet::Error, "https needs this machine's certificate and its CA, but #{missing} is missing; " \
                               'to trust the system\'s authorities instead, give the option include_system_store'
        end

        { 'site' => true, 'system' => system, 'own' => !missing }
      end
    end
  end
end
