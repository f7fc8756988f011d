bunraku_component(value USES support LINKS ${YAML_LIBRARY})
