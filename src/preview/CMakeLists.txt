bunraku_component(preview USES pipeline deploy)
