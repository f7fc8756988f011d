bunraku_component(environment USES syntax)
set_source_files_properties(installation.cpp PROPERTIES
  COMPILE_DEFINITIONS "BUNRAKU_VERSION=\"${PROJECT_VERSION}\""
  SKIP_UNITY_BUILD_INCLUSION ON)
