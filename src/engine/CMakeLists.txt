bunraku_component(engine USES catalog facts http)
