set(run ${CMAKE_CURRENT_SOURCE_DIR}/run)
set(timeout 1500)
if(BUNRAKU_SANITIZE)
  set(timeout 6000)
endif()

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
  add_test(NAME unit/${component} COMMAND ${run} unit/${component} --doctest $<TARGET_FILE:${component}_test>)
  set_tests_properties(unit/${component} PROPERTIES LABELS unit)
endforeach()
target_compile_options(doctest_main PRIVATE -O0)

# bunraku_test(NAME LABEL [--command COMMAND...]): a script test, or a command that exits with 77 to be skipped.
function(bunraku_test name label)
  add_test(NAME ${name} COMMAND ${run} ${name} --program $<TARGET_FILE:bunraku> ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT ${timeout})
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
  bunraku_test(conformance/${name} conformance --command ${conform} run ^${name}/ --product ${program})
endforeach()

file(GLOB cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/behaviour/cases behaviour/cases/*/*.sh)
list(TRANSFORM cases REPLACE "/.*" "" OUTPUT_VARIABLE suites)
list(REMOVE_DUPLICATES suites)
foreach(name IN LISTS suites)
  bunraku_test(behaviour/${name} behaviour --command ${behave} run ^${name}/ --product ${program})
  bunraku_test(behaviour/${name}/8 behaviour --command ${behave} run ^${name}/ --compat 8 --product ${program})
endforeach()
# dnf is slow, and the providers of RPMs are the same in profiles 7 and 8.
set_tests_properties(behaviour/rpm/8 PROPERTIES LABELS full)

# The tests under full/ are slow or need Puppet: only `./dev test --full` runs them.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     scripts/*/test_*.py scripts/*/test_*.sh full/test_*.py full/test_*.sh)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "/test_(.*)\\.(py|sh)$" "/\\1" name ${script})
  string(REGEX REPLACE "/.*" "" label ${script})
  bunraku_test(${name} ${label})
endforeach()
# This also shows a recording that has gone stale.
bunraku_test(full/live_conformance full --command ${conform} live --product ${program})
