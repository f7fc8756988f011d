bunraku_component(facts USES environment http LINKS ${CMAKE_DL_LIBS})

# The `ruby` fact describes the Ruby that modules run in.
execute_process(
  COMMAND ${RUBY_PROGRAM} --disable-gems -rrbconfig -e [[
    site, prefix = RbConfig::CONFIG.values_at('sitelibdir', 'prefix')
    facts = { PLATFORM: RUBY_PLATFORM, VERSION: RUBY_VERSION, SITEDIR: site,
              SITEDIR_BELOW_PREFIX: site.delete_prefix("#{prefix}/") }
    print facts.map { |name, value| "BUNRAKU_RUBY_#{name}=#{value.dump}" }.join(59.chr)]]
  OUTPUT_VARIABLE ruby_facts
  COMMAND_ERROR_IS_FATAL ANY)
set_source_files_properties(core/software.cpp PROPERTIES
  COMPILE_DEFINITIONS "${ruby_facts}" SKIP_UNITY_BUILD_INCLUSION ON)
