bunraku_component(facts USES environment)
