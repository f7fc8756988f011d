bunraku_component(pki USES environment LINKS OpenSSL::Crypto)
