bunraku_component(server USES agent LINKS ${EVENT_LIBRARIES} ${ZLIB_LIBRARY})
