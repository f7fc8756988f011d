# Compiler and linker flags that hold for every target.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Assertions stay on when optimising: stopping is better than a wrong catalog.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_DEBUG "-O0 -g1")
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -pipe)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # These fire on correct code inside libstdc++ and on reference counts, depending on what is inlined.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict;-Wno-maybe-uninitialized;-Wno-use-after-free>"
                      "$<$<COMPILE_LANGUAGE:CXX>:-Wno-nonnull;-Wno-array-bounds;-Wno-stringop-overflow;-Wno-free-nonheap-object>")
  # This fires on any function that returns a reference and is given a temporary, related or not.
  add_compile_options($<$<AND:$<COMPILE_LANGUAGE:CXX>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,13>>:-Wno-dangling-reference>)
endif()
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Results must not depend on the processor. On Arm, char has no sign, and a * b + c is rounded once instead of twice.
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  # With relative paths, one checkout finds what another has compiled.
  set(CMAKE_C_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})
endif()
find_program(MOLD mold)
# GCC knows this linker from version 12, and a cross compiler does not find it.
if(MOLD AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12 AND NOT BUNRAKU_PORTABLE AND NOT CMAKE_CROSSCOMPILING)
  add_link_options(-fuse-ld=mold)
endif()

if(BUNRAKU_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=undefined)
  add_link_options(-fsanitize=address,undefined)
else()
  add_compile_options(-ffunction-sections -fdata-sections -fstack-protector-strong)
  add_link_options(-static-libstdc++ -static-libgcc LINKER:--gc-sections)
endif()
