bunraku_component(server USES agent LINKS ${EVENT_LIBRARIES} ${DEFLATE_LIBRARY})
