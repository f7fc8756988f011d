bunraku_component(doctor USES agent server preview)
