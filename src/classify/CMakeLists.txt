bunraku_component(classify USES facts LINKS ${YAML_LIBRARY})
