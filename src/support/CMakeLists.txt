bunraku_component(support LINKS ${CMAKE_DL_LIBS} OpenSSL::Crypto)
