bunraku_component(deploy USES environment http)
