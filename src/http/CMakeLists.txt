bunraku_component(http USES pki)
