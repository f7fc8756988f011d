bunraku_component(store USES catalog classify hiera http LINKS ${SQLITE_LIBRARY})
target_include_directories(bunraku_store SYSTEM PRIVATE ${POSTGRESQL_HEADERS})
