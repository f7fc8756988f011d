# The build tree is laid out like an installation, so the program finds its parts in one way: relative to itself. Unit
# tests are in tests/, which is beside bin/, so they find them too.
set(BUNRAKU_LIBRARY_DIRECTORY ${PROJECT_BINARY_DIR}/lib/bunraku)
file(MAKE_DIRECTORY ${BUNRAKU_LIBRARY_DIRECTORY} ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/bunraku SYMBOLIC)
file(CREATE_LINK bin/bunraku ${PROJECT_BINARY_DIR}/bunraku SYMBOLIC)
