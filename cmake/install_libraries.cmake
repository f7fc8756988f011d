# Runs while installing, and copies each of `libraries` with its links and the licence that Debian has for it.
foreach(library IN LISTS libraries)
  file(INSTALL "${library}" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/bunraku/system" FOLLOW_SYMLINK_CHAIN)
  cmake_path(GET library STEM name)
  file(REAL_PATH "/usr/share/doc/${name}-dev/copyright" licence)
  file(INSTALL "${licence}" DESTINATION "${CMAKE_INSTALL_PREFIX}/share/doc/bunraku" RENAME "copyright-${name}")
endforeach()
