# frozen_string_literal: true

require 'openssl'

module Puppet
  module SSL
    SSLContext = Struct.new(:store, :cacerts, :crls, :private_key, :client_cert, :client_chain, :revocation,
                            :verify_peer, keyword_init: true) do
      def initialize(**given)
        super(cacerts: [], crls: [], client_chain: [], revocation: true, verify_peer: true, **given.compact)
      end

      # As in Puppet, the store alone says whom to trust, and without one the system does.
      def native_tls
        trust = store ? Bunraku::Trust.of(store).native_tls : { 'system' => true }
        trust.merge(identity, 'insecure' => !verify_peer)
      end

      def inspect = '#<Puppet::SSL::SSLContext>'
      alias_method :to_s, :inspect

      private

      def identity
        return {} unless client_cert && private_key
        return { 'own' => true } if Bunraku::HiddenKey.stands_in?(private_key)

        { 'certificate' => [client_cert, *client_chain].map(&:to_pem).uniq.join, 'key' => private_key.private_to_pem }
      end
    end
  end
end
