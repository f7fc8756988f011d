bunraku_component(rollout USES agent)
