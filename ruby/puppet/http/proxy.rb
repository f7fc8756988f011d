# frozen_string_literal: true

module Puppet
  module HTTP
    # The proxy that the environment and the settings name. The program decides.
    module Proxy
      class << self
        def http_proxy_host = configured&.hostname
        def http_proxy_port = configured&.port || Puppet[:http_proxy_port]
        def http_proxy_user = configured&.user&.then { |name| Util.uri_unescape(name) }
        def http_proxy_password = configured&.password&.then { |password| Util.uri_unescape(password) }
        def no_proxy = variable('no_proxy') || (Puppet[:no_proxy] unless Puppet[:no_proxy] == 'none')
        def no_proxy?(url) = Bunraku::Native.choose_proxy(url.to_s, 'any').nil?

        def http_proxy_env
          variable('http_proxy')&.then { |url| URI.parse(url) }
        rescue URI::InvalidURIError
          nil
        end

        # A Net::HTTP for the URL, through the proxy if there is one.
        def proxy(url)
          require 'net/http'
          via = no_proxy?(url) ? [nil] : [http_proxy_host, http_proxy_port, http_proxy_user, http_proxy_password]
          Net::HTTP.new(url.hostname, url.port, *via)
        end

        private

        def variable(name) = ENV.fetch(name) { ENV.fetch(name.upcase, nil) }
        def configured = Bunraku::Native.configured_proxy&.then { |url| URI(url) }
      end
    end
  end
end
