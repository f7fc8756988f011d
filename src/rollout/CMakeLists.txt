bunraku_component(rollout USES pipeline transport)
