# CMake's toolchain file for the portable build: the compiler, glibc and libraries that tools/portable-toolchain has put
# in the build directory. Nothing of the machine that builds is used.
set(BUNRAKU_PORTABLE ON)
set(BUNRAKU_TOOLCHAIN ${CMAKE_BINARY_DIR}/toolchain CACHE PATH "What tools/portable-toolchain has made")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES BUNRAKU_TOOLCHAIN)

set(CMAKE_C_COMPILER ${BUNRAKU_TOOLCHAIN}/bin/x86_64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${BUNRAKU_TOOLCHAIN}/bin/x86_64-conda-linux-gnu-g++)
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${BUNRAKU_TOOLCHAIN}/include)
# Later versions of glibc have these in libc itself.
set(CMAKE_CXX_STANDARD_LIBRARIES "-Wl,--as-needed -lresolv -lrt -Wl,--no-as-needed -lpthread")

set(CMAKE_PREFIX_PATH ${BUNRAKU_TOOLCHAIN})
set(CMAKE_FIND_ROOT_PATH ${BUNRAKU_TOOLCHAIN})
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(ENV{PKG_CONFIG_LIBDIR} ${BUNRAKU_TOOLCHAIN}/lib/pkgconfig)
