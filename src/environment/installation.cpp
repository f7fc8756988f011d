#include "environment/settings.h"
#include "support/files.h"

namespace bunraku {
namespace {

struct InstalledDirectories {
  std::string data;
  std::string library;
};

InstalledDirectories locate_installation() {
  const std::string program_directory(parent_path(program_path()));
  const std::string above(parent_path(program_directory));
  // Unit tests are one level down in the build tree.
  for (const std::string& build : {program_directory, above}) {
    if (is_file(join_path(build, "CMakeCache.txt"))) return {BUNRAKU_SOURCE_TREE, build};
  }
  return {join_path(above, "share/bunraku"), join_path(above, "lib/bunraku")};
}

const InstalledDirectories& installed_directories() {
  static const InstalledDirectories directories = locate_installation();
  return directories;
}

}  // namespace

std::string_view program_version() { return BUNRAKU_VERSION; }
std::string data_path(std::string_view name) { return join_path(installed_directories().data, name); }
std::string library_path(std::string_view name) { return join_path(installed_directories().library, name); }

}  // namespace bunraku
