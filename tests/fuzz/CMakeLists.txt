# Every build replays the corpus.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzz_replay ${sources})
target_link_libraries(fuzz_replay PRIVATE bunraku_engine bunraku_store bunraku_hiera bunraku_preview doctest_main)
set_target_properties(fuzz_replay PROPERTIES UNITY_BUILD ${BUNRAKU_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(fuzz_replay PRIVATE -O0)
bunraku_test(fuzz/replay unit --command $<TARGET_FILE:fuzz_replay>)

if(NOT BUNRAKU_FUZZ)
  return()
endif()

add_library(fuzz_harness OBJECT harness.cpp)
target_link_libraries(fuzz_harness PUBLIC bunraku_support)
target_include_directories(fuzz_harness PUBLIC .)

# bunraku_fuzzer(NAME LIBRARY): the program fuzz_NAME, for the function NAME in NAME.cpp.
function(bunraku_fuzzer name library)
  file(CONFIGURE OUTPUT ${name}_entry.cpp CONTENT [[
#include "targets.h"
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  bunraku::fuzz::@name@({data, size});
  return 0;
}
]] @ONLY)
  add_executable(fuzz_${name} ${name}.cpp ${CMAKE_CURRENT_BINARY_DIR}/${name}_entry.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_harness ${library})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

# The whole store would bring the compiler with it, and double the time to build.
set(query_sources database postgresql rows sqlite times
  query/ast query/conditions query/entities query/formats query/jsonb query/patterns query/sql_writer query/syntax query/translation)
list(TRANSFORM query_sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/store/\\0.cpp")
add_library(fuzz_queries STATIC ${query_sources})
target_link_libraries(fuzz_queries PUBLIC bunraku_value PRIVATE ${SQLITE_LIBRARY})
target_include_directories(fuzz_queries SYSTEM PRIVATE ${POSTGRESQL_HEADERS})
set_target_properties(fuzz_queries PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_library(fuzz_preview_records STATIC ${PROJECT_SOURCE_DIR}/src/preview/reach/records.cpp)
target_link_libraries(fuzz_preview_records PUBLIC bunraku_value)

add_library(fuzz_health STATIC ${PROJECT_SOURCE_DIR}/src/preview/health/causes.cpp
  ${PROJECT_SOURCE_DIR}/src/store/health/period.cpp)
target_link_libraries(fuzz_health PUBLIC bunraku_value)

bunraku_fuzzer(manifest bunraku_syntax)
bunraku_fuzzer(epp bunraku_syntax)
bunraku_fuzzer(hiera bunraku_hiera)
bunraku_fuzzer(eyaml bunraku_hiera)
bunraku_fuzzer(causes fuzz_health)
bunraku_fuzzer(classifier bunraku_classify)
bunraku_fuzzer(pql fuzz_queries)
bunraku_fuzzer(packages bunraku_engine)
bunraku_fuzzer(units bunraku_engine)
bunraku_fuzzer(metadata bunraku_facts)
bunraku_fuzzer(hocon bunraku_value)
bunraku_fuzzer(redactor bunraku_support)
bunraku_fuzzer(settings bunraku_environment)
bunraku_fuzzer(journal bunraku_engine)
bunraku_fuzzer(command bunraku_store)
bunraku_fuzzer(frames bunraku_support)
bunraku_fuzzer(records fuzz_preview_records)
