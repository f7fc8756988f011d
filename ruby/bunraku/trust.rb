# frozen_string_literal: true

module Bunraku
  # What an OpenSSL::X509::Store has been given. A store cannot be read, and the program's HTTP client needs its PEM.
  class Trust
    CERTIFICATES = /-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----/m
    REVOCATIONS = /-----BEGIN X509 CRL-----.*?-----END X509 CRL-----/m

    # Prepended to the store's class as soon as that is loaded.
    module Recording
      def add_cert(certificate) = super.tap { Trust.of(self).add_pem(certificate.to_pem) }
      def add_crl(list) = super.tap { Trust.of(self).add_pem(list.to_pem) }
      def add_file(path) = super.tap { Trust.of(self).add_path(path) }
      def add_path(path) = super.tap { Trust.of(self).add_path(path) }
      def set_default_paths = super.tap { Trust.of(self).system = true }

      def flags=(flags)
        super
        Trust.of(self).flags |= flags
      end
    end

    def self.of(store) = store.instance_variable_get(:@trust) || store.instance_variable_set(:@trust, new)

    attr_accessor :system, :flags

    def initialize
      @pems = []
      @paths = []
      @flags = 0
    end

    def add_pem(pem) = tap { @pems += [pem] }
    def add_path(path) = tap { @paths += [path.to_s] if path }

    def native_tls
      files = @paths.flat_map { |path| File.directory?(path) ? Dir.glob("#{path}/*.{,r}[0-9]") : path }
      pem = (@pems + files.map { |file| File.binread(file) }).join("\n")
      revocations = pem.scan(REVOCATIONS).join("\n") if flags.anybits?(OpenSSL::X509::V_FLAG_CRL_CHECK)
      raise Puppet::SSL::SSLError, 'revocation is to be checked, but there is no revocation list' if revocations == ''

      { 'system' => system, 'authorities' => pem.scan(CERTIFICATES).join("\n"), 'revocations' => revocations,
        'leaf_only' => flags.nobits?(OpenSSL::X509::V_FLAG_CRL_CHECK_ALL) }
    end
  end
end
