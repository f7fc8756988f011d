bunraku_component(hiera USES environment pki LINKS OpenSSL::Crypto)
