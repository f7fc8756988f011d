bunraku_component(ruby USES compiler engine)
