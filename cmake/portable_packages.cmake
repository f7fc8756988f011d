# What `./dev package --portable` does otherwise: one package of each format, which needs only glibc.
set(CPACK_GENERATOR TGZ DEB RPM)
set(CPACK_BUNRAKU_TOOLCHAIN ${BUNRAKU_TOOLCHAIN})
set(CPACK_PACKAGE_FILE_NAME bunraku-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}-portable)
set(CPACK_PACKAGE_DESCRIPTION "${CPACK_DEBIAN_PROGRAM_DESCRIPTION}")
set(CPACK_ARCHIVE_COMPONENT_INSTALL OFF)

# It has the native package's name, so that either can replace the other while the services run.
set(CPACK_DEB_COMPONENT_INSTALL OFF)
set(CPACK_DEBIAN_FILE_NAME ${CPACK_PACKAGE_FILE_NAME}.deb)
set(CPACK_DEBIAN_PACKAGE_RELEASE 1~portable)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28), passwd")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, ca-certificates")
foreach(relation PROVIDES CONFLICTS REPLACES)
  set(CPACK_DEBIAN_PACKAGE_${relation} bunraku-modules)
endforeach()
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CPACK_DEBIAN_PROGRAM_PACKAGE_CONTROL_EXTRA})

set(CPACK_RPM_FILE_NAME ${CPACK_PACKAGE_FILE_NAME}.rpm)
set(CPACK_RPM_PACKAGE_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION}")
set(CPACK_RPM_PACKAGE_LICENSE "Apache-2.0, and those in /usr/lib/bunraku/runtime/licences")
set(CPACK_RPM_PACKAGE_VENDOR "${CPACK_PACKAGE_CONTACT}")
set(CPACK_RPM_PACKAGE_GROUP System/Management)
# Or our libssl would be offered to the system's packages.
set(CPACK_RPM_PACKAGE_AUTOREQPROV no)
set(CPACK_RPM_PACKAGE_REQUIRES "glibc >= 2.28")
set(CPACK_RPM_PACKAGE_REQUIRES_POST /usr/sbin/useradd)
set(CPACK_RPM_POST_INSTALL_SCRIPT_FILE ${PROJECT_SOURCE_DIR}/packaging/scripts/postinst)
set(CPACK_RPM_PRE_UNINSTALL_SCRIPT_FILE ${PROJECT_SOURCE_DIR}/packaging/scripts/prerm)
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    /usr/lib/systemd /usr/lib/systemd/system /usr/share/bash-completion /usr/share/bash-completion/completions
    /usr/share/man /usr/share/man/man1 /usr/share/zsh /usr/share/zsh/site-functions)
# What RHEL 8 can read, also in FIPS mode. rpmbuild must leave the files as they were checked.
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _binary_payload w6.gzdio
%define _binary_filedigest_algorithm 8
%define _build_id_links none
%define __os_install_post %{nil}")
