add_custom_target(layering)

# bunraku_component(NAME [USES directory...] [LINKS library...] [EXCEPT regex])
#
# Makes a library of every source below the current directory. The build fails if one of them includes a header from a
# directory that USES does not reach, and USES can name only directories that were added earlier.
function(bunraku_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCEPT" "USES;LINKS")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.h)
  if(arg_EXCEPT)
    list(FILTER files EXCLUDE REGEX "${arg_EXCEPT}")
  endif()

  set(reachable ${name})
  foreach(used IN LISTS arg_USES)
    if(NOT TARGET bunraku_${used})
      message(FATAL_ERROR "src/${name} cannot use src/${used}, which comes after it")
    endif()
    get_target_property(inherited bunraku_${used} REACHABLE_DIRECTORIES)
    list(APPEND reachable ${inherited})
  endforeach()
  list(REMOVE_DUPLICATES reachable)
  list(JOIN reachable "|" allowed)
  add_custom_command(
    OUTPUT layering.stamp
    COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${CMAKE_CURRENT_SOURCE_DIR} "-DALLOWED=${allowed}"
            -P ${PROJECT_SOURCE_DIR}/cmake/check_layering.cmake
    COMMAND ${CMAKE_COMMAND} -E touch layering.stamp
    DEPENDS ${files}
    COMMENT "Checking the includes of src/${name}"
    VERBATIM)

  # A target of its own, or the library's sources would wait for every library that it uses.
  add_custom_target(check_${name}_includes DEPENDS layering.stamp)
  add_dependencies(layering check_${name}_includes)

  add_library(bunraku_${name} STATIC ${files})
  list(TRANSFORM arg_USES PREPEND bunraku_)
  target_link_libraries(bunraku_${name} PUBLIC ${arg_USES} PRIVATE ${arg_LINKS})
  target_include_directories(bunraku_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(bunraku_${name} PROPERTIES
    REACHABLE_DIRECTORIES "${reachable}" LINKER_LANGUAGE CXX UNITY_BUILD ${BUNRAKU_UNITY} UNITY_BUILD_MODE GROUP)

  # One unit for each directory, so that the set of files that share a unit never shifts by chance.
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH directory)
    cmake_path(GET directory FILENAME group)
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
