option(BUNRAKU_VENDOR_MODULES "Download the modules of packaging/vendored-modules.txt into vendor_modules" ON)
if(BUNRAKU_VENDOR_MODULES)
  add_custom_target(vendor_modules_directory
    COMMAND ${PROJECT_SOURCE_DIR}/tools/vendor-modules ${PROJECT_SOURCE_DIR}/packaging/vendored-modules.txt
            ${BUNRAKU_LIBRARY_DIRECTORY}/vendor_modules ${PROJECT_SOURCE_DIR}/modules/yumrepo_core
    VERBATIM)
  add_dependencies(bunraku vendor_modules_directory)
endif()
