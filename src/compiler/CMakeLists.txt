bunraku_component(compiler USES facts hiera catalog)
