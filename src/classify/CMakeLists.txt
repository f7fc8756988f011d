bunraku_component(classify USES facts)
