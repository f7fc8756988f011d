bunraku_component(syntax USES value)
