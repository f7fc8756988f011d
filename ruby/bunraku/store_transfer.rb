# frozen_string_literal: true

module Bunraku
  # In place of a Transfer: an exchange with the PuppetDB of a site that has none, which the compile's store answers.
  class StoreTransfer
    # No such host can exist, so a request that is meant for the store never reaches another machine.
    HOST = 'bunraku-store.invalid'
    REASONS = { 200 => 'OK', 400 => 'Bad Request', 404 => 'Not Found', 405 => 'Method Not Allowed' }.freeze

    attr_reader :code, :reason, :headers

    def initialize(method, url, body)
      parts = { 'method' => method, 'path' => Puppet::Util.uri_unescape(url.path), 'fields' => url.query.to_s,
                'body' => body.to_s.dup.force_encoding('UTF-8') }
      @code, headers, @body = Native.request_of_store(parts)
      @reason = REASONS.fetch(@code, '')
      @headers = headers.to_a
    end

    def each_piece = yield @body.b
  end
end
