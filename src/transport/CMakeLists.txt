bunraku_component(transport USES value)
