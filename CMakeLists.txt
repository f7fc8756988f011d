cmake_minimum_required(VERSION 3.25)
project(bunraku VERSION 0.1.0 LANGUAGES C CXX)

option(BUNRAKU_UNITY "Compile each directory as one unit: a much faster cold build, a slower edit" ON)
option(BUNRAKU_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BUNRAKU_FUZZ "Instrument the code for libFuzzer, and build the targets in tests/fuzz" OFF)

include(cmake/toolchain.cmake)
if(BUNRAKU_FUZZ)
  include(cmake/fuzz.cmake)
endif()
include(cmake/libraries.cmake)
include(cmake/component.cmake)
include(cmake/embed.cmake)
include(cmake/build_tree.cmake)
enable_testing()

# A directory may use only those before it. Each has a CMakeLists.txt that says which.
foreach(directory support value syntax environment pki http facts classify hiera catalog compiler engine client ruby
                  store deploy transport pipeline agent rollout preview console server specs doctor cli)
  add_subdirectory(src/${directory})
endforeach()
include(cmake/vendored_modules.cmake)
include(cmake/install.cmake)
include(cmake/packages.cmake)
add_subdirectory(tests)
