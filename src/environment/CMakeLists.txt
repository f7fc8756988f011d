bunraku_component(environment USES syntax)
