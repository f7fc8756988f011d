# The flags of a build for libFuzzer. tools/fuzz makes one, and tests/fuzz has the targets.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR NOT BUNRAKU_SANITIZE)
  message(FATAL_ERROR "BUNRAKU_FUZZ needs clang++ and BUNRAKU_SANITIZE")
endif()
# Warnings are judged by the build with g++.
add_compile_options(-O1 -g1 -w -fno-omit-frame-pointer -fsanitize=fuzzer-no-link)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
set(reads_json "$<STREQUAL:$<TARGET_PROPERTY:NAME>,bunraku_value>")
add_compile_options("$<${reads_json}:-fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/tests/fuzz/ignored.txt>")
