bunraku_component(agent USES ruby)
