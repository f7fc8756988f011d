# Third-party libraries. Small ones link statically, because each shared library costs start-up time.
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_library(ONIGURUMA_LIBRARY NAMES libonig.a onig REQUIRED)
find_library(YAML_LIBRARY NAMES libyaml.a yaml REQUIRED)
find_library(MIMALLOC_LIBRARY NAMES mimalloc REQUIRED)
