# frozen_string_literal: true

module Bunraku
  # What Ruby 3.0 took from URI. puppetserver 7 runs Ruby 2.6, so modules written for it still call these.
  module URIEscaping
    def escape(...) = rfc2396_parser.escape(...)
    def unescape(...) = rfc2396_parser.unescape(...)
    alias encode escape
    alias decode unescape

    private

    def rfc2396_parser = @rfc2396_parser ||= URI::RFC2396_Parser.new
  end
end
