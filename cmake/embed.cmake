# bunraku_embed(COMPONENT NAME FILE)
#
# Defines `const std::string_view bunraku::NAME` in a component's library, as the text of FILE. A header declares it.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${FILE} text)
  string(REGEX MATCH "^(.*)::(.*)$" qualified ${NAME})
  file(WRITE ${OUTPUT} "#include <string_view>\nnamespace bunraku::${CMAKE_MATCH_1} {\n"
    "extern constinit const std::string_view ${CMAKE_MATCH_2} = R\"embedded(${text})embedded\";\n}\n")
  return()
endif()

function(bunraku_embed component name file)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${file}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DFILE=${CMAKE_CURRENT_SOURCE_DIR}/${file} -DOUTPUT=${output} -P ${script}
    DEPENDS ${file} ${script}
    VERBATIM)
  target_sources(bunraku_${component} PRIVATE ${output})
endfunction()
