bunraku_component(agent USES pipeline)
