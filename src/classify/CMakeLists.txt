bunraku_component(classify USES environment)
