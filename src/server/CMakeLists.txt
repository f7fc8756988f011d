bunraku_component(server USES pipeline LINKS ${EVENT_LIBRARIES} ${DEFLATE_LIBRARY})
