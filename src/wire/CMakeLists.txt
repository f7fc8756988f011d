bunraku_component(wire USES environment LINKS OpenSSL::Crypto)
