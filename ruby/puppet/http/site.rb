# frozen_string_literal: true

module Puppet
  module HTTP
    # Where a URL leads.
    Site = Struct.new(:scheme, :host, :port) do
      def self.from_uri(uri) = new(uri.scheme, uri.host, uri.port)

      def initialize(scheme, host, port) = super(scheme, host, port.to_i)
      def addr = "#{scheme}://#{host}:#{port}"
      alias_method :to_s, :addr
      def use_ssl? = scheme == 'https'
      def move_to(uri) = Site.from_uri(uri)
    end
  end
end
