# Third-party libraries. Small ones link statically, because each shared library costs start-up time.
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
# Only the header: src/support/oniguruma.h says why the library is loaded and not linked.
find_path(ONIGURUMA_HEADERS oniguruma.h REQUIRED)
find_library(YAML_LIBRARY NAMES libyaml.a yaml REQUIRED)
find_library(MIMALLOC_LIBRARY NAMES mimalloc REQUIRED)
