# frozen_string_literal: true

require 'openssl'

module Puppet
  module SSL
    # A fingerprint.
    class Digest
      attr_reader :digest

      def initialize(algorithm, content)
        @digest = OpenSSL::Digest.new((algorithm || 'SHA256').to_s, content)
      end

      def name = digest.name.upcase
      def to_hex = digest.hexdigest.upcase.scan(/../).join(':')
      def to_s = "(#{name}) #{to_hex}"
    end
  end
end
