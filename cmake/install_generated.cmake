# Runs while installing, with `built_program`, `emulator` and `ruby` set, and adds the files that are made rather than copied.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
set(staged "$ENV{DESTDIR}${prefix}")
set(made "${built_program}-generated")
file(REMOVE_RECURSE "${made}")
file(MAKE_DIRECTORY "${made}/lib/bunraku/links")

foreach(tool puppet facter hiera eyaml reclass r10k)
  file(CREATE_LINK ../../../bin/bunraku "${made}/lib/bunraku/links/${tool}" SYMBOLIC)
endforeach()

execute_process(COMMAND ${emulator} "${built_program}" help --export "${made}/share" COMMAND_ERROR_IS_FATAL ANY)
if(prefix STREQUAL /usr AND NOT "$ENV{BUNRAKU_PACKAGE_FORMAT}" STREQUAL RPM)
  # Debian's zsh looks here, and under /usr/local in site-functions.
  file(RENAME "${made}/share/zsh/site-functions" "${made}/share/zsh/vendor-completions")
endif()

execute_process(
  COMMAND "${ruby}" --disable-gems -EUTF-8 -r "${staged}/share/bunraku/ruby/bunraku/bytecode.rb"
          -e "Bunraku::Bytecode.write_all(*ARGV)" "${made}/lib/bunraku/ruby-bytecode" "${prefix}/share/bunraku/ruby"
  COMMAND_ERROR_IS_FATAL ANY)

# File by file, which leaves the modes of directories that exist alone.
file(GLOB_RECURSE files RELATIVE "${made}" "${made}/*")
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH directory)
  file(INSTALL "${made}/${file}" DESTINATION "${prefix}/${directory}")
endforeach()
file(REMOVE_RECURSE "${made}")
