# frozen_string_literal: true

module Puppet
  # The files of `ssldir`.
  module X509
    Bunraku.autoloads(self, 'puppet/x509', CertProvider: 'cert_provider')
  end
end
