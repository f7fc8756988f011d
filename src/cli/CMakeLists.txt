bunraku_component(cli USES doctor rollout specs EXCEPT "/main\\.cpp$")

add_executable(bunraku main.cpp)
target_link_libraries(bunraku PRIVATE bunraku_cli $<$<NOT:$<BOOL:${BUNRAKU_SANITIZE}>>:${MIMALLOC_LIBRARY}>)
add_dependencies(bunraku layering)
set_target_properties(bunraku PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
