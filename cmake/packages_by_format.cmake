# CPack reads this once for each format.
set(build "${CPACK_BUNRAKU_BUILD}")
if(NOT EXISTS "${build}/lib/bunraku/vendor_modules/stdlib")
  message(FATAL_ERROR "The vendored modules were not downloaded: run apt-get update, and build again")
endif()

if(CPACK_BUNRAKU_TOOLCHAIN)
  # One package of each format holds all of the portable build.
  set(ENV{PATH} "$ENV{PATH}:${CPACK_BUNRAKU_TOOLCHAIN}/packagers/bin")
  set(ENV{BUNRAKU_PACKAGE_FORMAT} ${CPACK_GENERATOR})
  return()
endif()

if(CPACK_GENERATOR STREQUAL TGZ)
  set(CPACK_COMPONENTS_ALL program modules libraries)
  set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
  set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
  return()
endif()

set(CPACK_COMPONENTS_ALL program modules)
# CPack's own search would also read the Ruby plugin, and so make Ruby a dependency.
file(WRITE "${build}/shlibdeps/debian/control" "")
execute_process(COMMAND dpkg-shlibdeps -O --warnings=0 "${build}/bin/bunraku" WORKING_DIRECTORY "${build}/shlibdeps"
                OUTPUT_VARIABLE linked OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE complaints RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "${complaints}")
endif()
string(REPLACE "shlibs:Depends=" "" linked "${linked}")
# The rest are loaded on first use.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "${linked}, libonig5, libcurl4, libarchive13")
