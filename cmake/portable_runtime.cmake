# The Ruby and libraries that the portable build carries. The build tree has them too, so tests run on what is shipped.
set(runtime ${BUNRAKU_LIBRARY_DIRECTORY}/runtime)
set(runtime_tool ${PROJECT_SOURCE_DIR}/tools/portable-runtime)
add_custom_command(
  OUTPUT ${runtime}/SHA256SUMS
  COMMAND ${runtime_tool} assemble ${BUNRAKU_TOOLCHAIN} ${runtime}
  DEPENDS ${runtime_tool} ${BUNRAKU_TOOLCHAIN}/sources.stamp
  COMMENT "Assembling the runtime"
  VERBATIM)
add_custom_target(portable_runtime DEPENDS ${runtime}/SHA256SUMS)
add_dependencies(bunraku portable_runtime)

# As RPATH, not RUNPATH: a user's LD_LIBRARY_PATH must not put another OpenSSL under our Ruby.
target_link_options(bunraku PRIVATE LINKER:--disable-new-dtags)
target_link_options(ruby_plugin PRIVATE LINKER:--disable-new-dtags)
set_target_properties(bunraku PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/bunraku/runtime/lib")
set_target_properties(ruby_plugin PROPERTIES INSTALL_RPATH "$ORIGIN/runtime/lib" BUILD_WITH_INSTALL_RPATH ON)

install(DIRECTORY ${runtime} DESTINATION lib/bunraku USE_SOURCE_PERMISSIONS)
install(CODE "execute_process(COMMAND [[${runtime_tool}]] check [[${BUNRAKU_TOOLCHAIN}]]
                                      \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\" COMMAND_ERROR_IS_FATAL ANY)")
