# frozen_string_literal: true

module Bunraku
  # Report processors such as Foreman's read the server's key and give it to Net::HTTP. A worker cannot read that file,
  # so they get the key's public half, and a Net::HTTP that is given that half sends through the key relay.
  module HiddenKey
    class << self
      def public_half = OpenSSL::X509::Certificate.new(File.read(Puppet[:hostcert])).public_key

      def stands_in?(key)
        return false unless Native.key_hidden? && key.respond_to?(:private?) && !key.private?

        key.public_to_der == public_half.public_to_der
      end

      def stand_in_for_files = File.singleton_class.prepend(Reading)
    end

    module Reading
      def read(path, *, **)
        super
      rescue Errno::EACCES, Errno::ENOENT
        raise unless File.expand_path(path) == Puppet[:hostprivkey]

        require 'net/http'
        Net::HTTP.prepend(Sending, NetHTTPTransport)
        HiddenKey.public_half.public_to_pem
      end
    end

    module Sending
      def native_tls = super || (relayed_tls if use_ssl? && HiddenKey.stands_in?(key))

      private

      def relayed_tls
        trust = cert_store ? Trust.of(cert_store) : Trust.new.tap { |plain| plain.system = !ca_file && !ca_path }
        trust = trust.dup.add_path(ca_file).add_path(ca_path)
        trust.native_tls.merge('own' => true, 'insecure' => verify_mode == OpenSSL::SSL::VERIFY_NONE)
      end
    end
  end
end
