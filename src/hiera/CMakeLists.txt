bunraku_component(hiera USES environment LINKS OpenSSL::Crypto)
