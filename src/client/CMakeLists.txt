bunraku_component(client USES engine)
