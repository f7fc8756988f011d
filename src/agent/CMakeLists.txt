bunraku_component(agent USES ruby classify store)
