bunraku_component(compiler USES facts classify hiera catalog)
