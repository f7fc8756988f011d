bunraku_component(ruby USES compiler client LINKS ${CMAKE_DL_LIBS})
if(BUNRAKU_SANITIZE)
  # The sanitizer would move locals to the heap, where Ruby's collector does not look for its objects.
  target_compile_options(bunraku_ruby PRIVATE $<IF:$<CXX_COMPILER_ID:GNU>,--param=asan-stack=0,-fsanitize-address-use-after-return=never>)
endif()

add_library(ruby_plugin MODULE plugin/plugin.c)
target_include_directories(ruby_plugin PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(ruby_plugin SYSTEM PRIVATE ${RUBY_INCLUDE_DIRS})
# Not the flags that Ruby itself was linked with, which may name a directory of this machine.
target_link_libraries(ruby_plugin PRIVATE ${RUBY_LINK_LIBRARIES})
# Ruby's exceptions jump over the plugin's frames, which a sanitizer takes for overflows.
target_compile_options(ruby_plugin PRIVATE -fno-sanitize=all)
target_link_options(ruby_plugin PRIVATE -fno-sanitize=all)
set_target_properties(ruby_plugin PROPERTIES
  PREFIX "" OUTPUT_NAME bunraku-ruby LIBRARY_OUTPUT_DIRECTORY ${BUNRAKU_LIBRARY_DIRECTORY})
add_dependencies(bunraku_ruby ruby_plugin)

string(REGEX MATCH "^[0-9]+\\.[0-9]+" ruby_series ${RUBY_VERSION})
target_compile_definitions(bunraku_ruby PRIVATE BUNRAKU_RUBY_SERIES="${ruby_series}")

file(GLOB_RECURSE shim_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/ruby/*.rb)
add_custom_command(
  OUTPUT bytecode.stamp
  COMMAND ${RUBY_PROGRAM} --disable-gems -EUTF-8 -r ${PROJECT_SOURCE_DIR}/ruby/bunraku/bytecode.rb
          -e "Bunraku::Bytecode.write_all(ARGV[0])" ${BUNRAKU_LIBRARY_DIRECTORY}/ruby-bytecode
  COMMAND ${CMAKE_COMMAND} -E touch bytecode.stamp
  DEPENDS ${shim_files}
  COMMENT "Compiling ruby/ to bytecode"
  VERBATIM)
add_custom_target(ruby_bytecode DEPENDS bytecode.stamp)
add_dependencies(bunraku_ruby ruby_bytecode)
