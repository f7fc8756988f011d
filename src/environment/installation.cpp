#include "environment/own_runtime.h"
#include "environment/settings.h"
#include "support/files.h"

namespace bunraku {
namespace {

/// The program is PREFIX/bin/bunraku. A build tree has the same layout (cmake/build_tree.cmake).
const std::string& installation_prefix() {
  static const std::string prefix(parent_path(parent_path(program_path())));
  return prefix;
}

}  // namespace

std::string_view program_version() { return BUNRAKU_VERSION; }

std::string data_path(std::string_view name) {
  // Ruby names its files by their real paths, and in a build tree this directory is a link.
  static const std::string given = join_path(installation_prefix(), "share/bunraku");
  static const std::string directory = real_path_of(given).value_or(given);
  return join_path(directory, name);
}

std::string library_path(std::string_view name) {
  return join_path(join_path(installation_prefix(), "lib/bunraku"), name);
}

bool has_own_runtime() {
  static const bool present = is_directory(library_path("runtime"));
  return present;
}

std::optional<std::string> own_runtime_path(std::string_view name) {
  return has_own_runtime() ? std::optional(join_path(library_path("runtime"), name)) : std::nullopt;
}

}  // namespace bunraku
