#include "environment/library_files.h"

#include "environment/environment.h"
#include "environment/tree_pin.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku {

std::vector<std::string> library_files(const Environment& environment, std::string_view directory) {
  const PathRedirect redirect(&environment.pin());
  std::vector<std::string> paths;
  for (const std::string& library : environment.library_directories()) {
    const std::string inner = join_path(library, directory);
    for (const std::string& name : list_directory(inner)) {
      if (name.ends_with(".rb") && !name.starts_with('.')) paths.push_back(join_path(inner, name));
    }
  }
  return paths;
}

std::optional<std::string> find_plugin(const Environment& environment, std::string_view directory,
                                       std::string_view name) {
  if (!consists_of(name, [](char c) { return is_word(c) || c == '-'; })) return std::nullopt;
  const PathRedirect redirect(&environment.pin());
  for (const std::string& library : environment.library_directories()) {
    if (std::string path = fmt::format("{}/{}/{}.rb", library, directory, name); is_file(path)) return path;
  }
  return std::nullopt;
}

}  // namespace bunraku
