bunraku_component(support LINKS ${ONIGURUMA_LIBRARY} OpenSSL::Crypto)
