# frozen_string_literal: true

require 'net/http'

module Bunraku
  # Makes a Net::HTTP send its requests through the program, if it has `native_tls`.
  module NetHTTPTransport
    attr_accessor :native_tls

    private

    def connect = (super unless native_tls)

    def transport_request(request)
      return super unless native_tls

      host = address.include?(':') ? "[#{address}]" : address
      # A request's path may be a whole URL. It goes to the connection's host all the same.
      url = "#{use_ssl? ? 'https' : 'http'}://#{host}:#{port}#{request.path.sub(%r{\Ahttps?://[^/?]*}i, '')}"
      headers = request.each_capitalized.to_h
      headers.delete('Accept-Encoding') if request.decode_content
      response = Transfer.open(request.method, url, headers, body_of(request), native_tls) do |transfer|
        Puppet::HTTP::ResponseConverter.to_ruby_response(Puppet::HTTP::StreamedResponse.new(url, transfer))
      end
      yield response if block_given?
      response
    rescue Transfer::Failure => e
      raise Puppet::HTTP.ruby_error(e)
    end

    def body_of(request) = request.body || request.body_stream&.read || ('' if request.request_body_permitted?)
  end
end
