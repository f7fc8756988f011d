# What `cmake --install` and the packages hold. The program finds its parts relative to itself
# (src/environment/installation.cpp), so these directories are fixed and the whole can be moved.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)

# Also in the build tree, where CMake would reserve room with empty entries, each of which means the working directory.
set_target_properties(bunraku PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/bunraku/system" BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS bunraku DESTINATION bin)
install(TARGETS ruby_plugin DESTINATION lib/bunraku)
install(DIRECTORY ruby DESTINATION share/bunraku)
install(DIRECTORY fact_sets DESTINATION share/bunraku)
install(DIRECTORY modules/bigtop DESTINATION share/bunraku/modules)
install(DIRECTORY examples/migration examples/quickstart DESTINATION share/bunraku/examples USE_SOURCE_PERMISSIONS)
install(DIRECTORY packaging/systemd/ DESTINATION lib/systemd/system)
install(DIRECTORY docs DESTINATION share/doc/bunraku)
install(FILES README.md CHANGELOG.md SECURITY.md DESTINATION share/doc/bunraku)
install(FILES LICENSE DESTINATION share/doc/bunraku RENAME copyright)
install(CODE "set(built_program [[$<TARGET_FILE:bunraku>]])
              set(emulator [[${CMAKE_CROSSCOMPILING_EMULATOR}]])
              set(ruby [[${RUBY_PROGRAM}]])
              include([[${PROJECT_SOURCE_DIR}/cmake/install_generated.cmake]])")

# A build with BUNRAKU_VENDOR_MODULES off has none.
install(DIRECTORY ${BUNRAKU_LIBRARY_DIRECTORY}/vendor_modules DESTINATION lib/bunraku COMPONENT modules
        USE_SOURCE_PERMISSIONS OPTIONAL)

if(BUNRAKU_PORTABLE)
  include(${CMAKE_CURRENT_LIST_DIR}/portable_runtime.cmake)
  return()
endif()

# Only the tarball carries the two libraries that few systems have.
find_library(ONIGURUMA_LIBRARY NAMES libonig.so.5 REQUIRED)
install(CODE "set(libraries [[${MIMALLOC_LIBRARY};${ONIGURUMA_LIBRARY}]])
              include([[${PROJECT_SOURCE_DIR}/cmake/install_libraries.cmake]])"
        COMPONENT libraries EXCLUDE_FROM_ALL)
