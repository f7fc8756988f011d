#include "environment/settings.h"
#include "support/files.h"

namespace bunraku {
namespace {

struct InstalledFolders {
  std::string data;
  std::string library;
};

InstalledFolders locate_installation() {
  const std::string program_folder(parent_path(program_path()));
  const std::string above(parent_path(program_folder));
  // Unit tests are one level down in the build tree.
  for (const std::string& build : {program_folder, above}) {
    if (is_file(join_path(build, "CMakeCache.txt"))) return {BUNRAKU_SOURCE_TREE, build};
  }
  return {join_path(above, "share/bunraku"), join_path(above, "lib/bunraku")};
}

const InstalledFolders& installed_folders() {
  static const InstalledFolders folders = locate_installation();
  return folders;
}

}  // namespace

std::string_view program_version() { return BUNRAKU_VERSION; }
std::string data_path(std::string_view name) { return join_path(installed_folders().data, name); }
std::string library_path(std::string_view name) { return join_path(installed_folders().library, name); }

}  // namespace bunraku
