bunraku_component(catalog USES value)
