bunraku_component(specs USES pipeline deploy)
