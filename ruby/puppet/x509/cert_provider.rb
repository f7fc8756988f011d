# frozen_string_literal: true

require 'openssl'

module Puppet
  module X509
    # Reads this machine's certificates and keys. A file that is absent gives nil, unless it is `required`.
    class CertProvider
      def initialize(capath: Puppet[:localcacert], crlpath: Puppet[:hostcrl], privatekeydir: Puppet[:privatekeydir],
                     certdir: Puppet[:certdir], requestdir: Puppet[:requestdir], **own_files)
        @paths = { ca: capath, crl: crlpath, hostprivkey: privatekeydir, hostcert: certdir, request: requestdir }
        given = %i[hostprivkey hostcert].select { |name| Puppet.settings.set_by_config?(name) }
        @own_files = given.to_h { |name| [name, Puppet[name]] }.merge(own_files)
      end

      def load_cacerts(required: false) = read(@paths[:ca], required) { |pem| load_cacerts_from_pem(pem) }
      def load_crls(required: false) = read(@paths[:crl], required) { |pem| load_crls_from_pem(pem) }
      def load_request(name) = read(path_of(:request, name), false) { |pem| load_request_from_pem(pem) }

      def load_client_cert(name, required: false)
        read(path_of(:hostcert, name), required) { |pem| load_client_cert_from_pem(pem) }
      end

      # A server's worker gets the public half, with which a context sends through the key relay.
      def load_private_key(name, required: false, password: nil)
        path = path_of(:hostprivkey, name)
        return Bunraku::HiddenKey.public_half if Bunraku::Native.key_hidden? && path == Puppet[:hostprivkey]

        read(path, required) { |pem| load_private_key_from_pem(pem, password:) }
      end

      def load_private_key_password = (read(Puppet[:passfile], false, &:itself) unless Bunraku::Native.key_hidden?)

      def load_cacerts_from_pem(pem) = each_block(pem, Bunraku::Trust::CERTIFICATES, OpenSSL::X509::Certificate)
      def load_crls_from_pem(pem) = each_block(pem, Bunraku::Trust::REVOCATIONS, OpenSSL::X509::CRL)
      def load_client_cert_from_pem(pem) = OpenSSL::X509::Certificate.new(pem)
      def load_request_from_pem(pem) = OpenSSL::X509::Request.new(pem)

      # Without a password OpenSSL would ask on the terminal.
      def load_private_key_from_pem(pem, password: nil) = OpenSSL::PKey.read(pem, password || '    ')

      def crl_last_update = (File.mtime(@paths[:crl]) if File.exist?(@paths[:crl]))
      def ca_last_update = (File.mtime(@paths[:ca]) if File.exist?(@paths[:ca]))

      private

      def path_of(kind, name)
        SSL::Base.validate_certname(name)
        @own_files[kind] || File.join(@paths[kind], "#{name.downcase}.pem")
      end

      def read(path, required)
        yield File.binread(path)
      rescue Errno::ENOENT
        raise Puppet::Error, "#{path} is missing" if required
      rescue SystemCallError => e
        raise Puppet::Error.new("cannot read #{path}: #{e.message}", e)
      end

      # Text that has no such block raises the class's own error.
      def each_block(pem, pattern, kind) = (pem.match?(pattern) ? pem.scan(pattern) : [pem]).map { kind.new(_1) }
    end
  end
end
