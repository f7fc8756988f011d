# Fails if a source below DIRECTORY includes a project header from outside the directories that the regex ALLOWED names.
file(GLOB_RECURSE files ${DIRECTORY}/*.cpp ${DIRECTORY}/*.h)
foreach(file IN LISTS files)
  file(STRINGS ${file} includes REGEX "^#include \"")
  list(FILTER includes EXCLUDE REGEX "^#include \"(${ALLOWED})/")
  if(includes)
    message(FATAL_ERROR "${file} may include only from ${ALLOWED}: ${includes}")
  endif()
endforeach()
