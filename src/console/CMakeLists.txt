bunraku_component(console USES preview rollout)
