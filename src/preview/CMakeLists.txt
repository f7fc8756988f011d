bunraku_component(preview USES agent deploy)
