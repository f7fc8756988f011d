bunraku_component(deploy USES environment wire)
