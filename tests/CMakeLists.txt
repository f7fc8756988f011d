# One doctest program for each directory under unit/, linked to the component of the same name.
add_library(doctest_main OBJECT unit/main.cpp)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*/*.cpp)
list(TRANSFORM sources REPLACE "/.*" "" OUTPUT_VARIABLE components)
list(REMOVE_DUPLICATES components)
foreach(component IN LISTS components)
  file(GLOB_RECURSE files unit/${component}/*.cpp)
  add_executable(${component}_test ${files})
  target_link_libraries(${component}_test PRIVATE bunraku_${component} doctest_main)
  target_include_directories(${component}_test PRIVATE unit)
  set_target_properties(${component}_test PROPERTIES UNITY_BUILD ${BUNRAKU_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  # Optimising test bodies would only slow the build.
  target_compile_options(${component}_test PRIVATE -O0)
  add_test(NAME unit/${component} COMMAND ${component}_test)
  set_tests_properties(unit/${component} PROPERTIES LABELS unit)
endforeach()
target_compile_options(doctest_main PRIVATE -O0)

# bunraku_test(NAME LABEL COMMAND...): a command that says with exit status 77 that this machine cannot run it.
function(bunraku_test name label)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 1500)
endfunction()

add_subdirectory(fuzz)

if(BUNRAKU_SANITIZE)
  target_sources(bunraku PRIVATE rig/sanitizer_hooks.cpp)
endif()

set(program $<TARGET_FILE:bunraku>)
set(conform ${CMAKE_CURRENT_SOURCE_DIR}/conformance/conform)
set(behave ${CMAKE_CURRENT_SOURCE_DIR}/behaviour/behave)

file(GLOB suites CONFIGURE_DEPENDS conformance/cases/*.cases)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  bunraku_test(conformance/${name} conformance ${conform} run ^${name}/ --product ${program})
endforeach()

file(GLOB cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/behaviour/cases behaviour/cases/*/*.sh)
list(TRANSFORM cases REPLACE "/.*" "" OUTPUT_VARIABLE suites)
list(REMOVE_DUPLICATES suites)
foreach(name IN LISTS suites)
  bunraku_test(behaviour/${name} behaviour ${behave} run ^${name}/ --product ${program})
endforeach()

# Each script gets the program's path. Those under full/ are slow or need Puppet: only `./dev test --full` runs them.
foreach(directory scripts full)
  file(GLOB scripts CONFIGURE_DEPENDS ${directory}/*.sh)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    bunraku_test(${directory}/${name} ${directory} ${script} ${program})
  endforeach()
endforeach()
