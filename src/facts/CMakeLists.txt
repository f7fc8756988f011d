bunraku_component(facts USES environment LINKS ${CMAKE_DL_LIBS})

# The `ruby` fact describes the Ruby that modules run in, which is the one that pkg-config finds.
find_package(PkgConfig REQUIRED)
pkg_get_variable(ruby_program ruby ruby)
execute_process(
  COMMAND ${ruby_program} --disable-gems -rrbconfig -e [[
    facts = { PLATFORM: RUBY_PLATFORM, SITEDIR: RbConfig::CONFIG['sitelibdir'], VERSION: RUBY_VERSION }
    print facts.map { |name, value| "BUNRAKU_RUBY_#{name}=#{value.dump}" }.join(59.chr)]]
  OUTPUT_VARIABLE ruby_facts
  COMMAND_ERROR_IS_FATAL ANY)
set_source_files_properties(core/software.cpp PROPERTIES
  COMPILE_DEFINITIONS "${ruby_facts}" SKIP_UNITY_BUILD_INCLUSION ON)
