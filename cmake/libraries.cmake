# Third-party libraries. Small ones link statically, because each shared library costs start-up time.
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto SSL)
# Only the header: src/support/oniguruma.h says why the library is loaded and not linked.
find_path(ONIGURUMA_HEADERS oniguruma.h REQUIRED)
find_library(YAML_LIBRARY NAMES libyaml.a yaml REQUIRED)
find_library(MIMALLOC_LIBRARY NAMES mimalloc REQUIRED)
find_library(SQLITE_LIBRARY NAMES libsqlite3.a sqlite3 REQUIRED)
find_library(DEFLATE_LIBRARY NAMES libdeflate.a deflate REQUIRED)
foreach(part core extra openssl)
  find_library(EVENT_${part}_LIBRARY NAMES libevent_${part}.a event_${part} REQUIRED)
endforeach()
set(EVENT_LIBRARIES ${EVENT_openssl_LIBRARY} ${EVENT_extra_LIBRARY} ${EVENT_core_LIBRARY} OpenSSL::SSL)
# The Ruby that modules run in. The build asks its program for facts and bytecode.
find_package(PkgConfig REQUIRED)
pkg_check_modules(RUBY REQUIRED ruby>=3.1)
pkg_get_variable(ruby_program ruby ruby)
set(RUBY_PROGRAM ${ruby_program} CACHE FILEPATH "The program of that Ruby, or what runs it for another processor")
# Heavy ones are loaded by the commands that need them (src/support/shared_library.h): libcurl, libarchive and libpq.
find_path(POSTGRESQL_HEADERS libpq-fe.h PATH_SUFFIXES postgresql REQUIRED)
