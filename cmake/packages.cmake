# The packages of `./dev package`. A native one fits the Debian release that built it, whose Ruby and libraries it links.
cmake_host_system_information(RESULT release QUERY DISTRIB_VERSION_CODENAME)
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The bunraku maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Puppet, rebuilt in C++")
set(CPACK_PACKAGE_FILE_NAME bunraku-${PROJECT_VERSION}-${release}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/packages_by_format.cmake)
set(CPACK_BUNRAKU_BUILD ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)

cmake_host_system_information(RESULT release_number QUERY DISTRIB_VERSION_ID)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RELEASE 1~deb${release_number})
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME bunraku)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "It runs a site's manifests, modules and Hiera data unchanged, beside Puppet.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS "ruby, git, ca-certificates")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "bunraku-modules, libpq5, openssh-client, ruby-augeas")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/scripts/postinst
                                               ${PROJECT_SOURCE_DIR}/packaging/scripts/prerm)

set(CPACK_DEBIAN_MODULES_PACKAGE_NAME bunraku-modules)
set(CPACK_DEBIAN_MODULES_DESCRIPTION "Modules of last resort: stdlib, concat, inifile, archive and the core types.")
set(CPACK_DEBIAN_MODULES_PACKAGE_ARCHITECTURE all)
set(CPACK_DEBIAN_MODULES_PACKAGE_DEPENDS "bunraku, ruby")

if(BUNRAKU_PORTABLE)
  include(${CMAKE_CURRENT_LIST_DIR}/portable_packages.cmake)
endif()
include(CPack)
