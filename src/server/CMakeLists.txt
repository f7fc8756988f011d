bunraku_component(server USES console LINKS ${EVENT_LIBRARIES} ${DEFLATE_LIBRARY})
