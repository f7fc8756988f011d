#include "preview/check/site.h"

#include <algorithm>

#include "support/directories.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {

bool looks_published(const Module& module) {
  if (base_name(parent_path(module.path())).starts_with("site")) return false;
  const auto has_address = [&](std::string_view key) {
    return module.metadata().get(key).string_or().starts_with("http");
  };
  return has_address("project_page") || has_address("issues_url") ||
         path_exists(join_path(module.path(), "checksums.json"));
}

Site::Site(const CodeTree& tree, const Environment& environment) : root_(tree.root() + "/") {
  // Broken metadata draws a warning here, and is a finding later.
  const ScopedValue<bool> quiet = quiet_console();
  const Repository& repository = tree.repository();
  const std::string prefix = (repository.root() + "/").substr(repository.top().size() + 1);
  for (const std::string& directory : environment.module_path()) {
    if (!(directory + "/").starts_with(root_)) continue;
    for (const Module& module : modules_in(directory)) {
      const bool installed =
          tree.is_pinned(module.path()) || repository.is_ignored(prefix + module.path().substr(root_.size()));
      if (!installed) modules_.push_back(module.path());
      if (installed || looks_published(module)) foreign_.push_back(module.path() + "/");
    }
  }
}

std::vector<std::string> Site::foreign_modules() const {
  return strings_of(foreign_, [&](const std::string& directory) { return directory.substr(root_.size()); });
}

bool Site::wrote(std::string_view path) const {
  const auto holds_it = [&](const std::string& directory) { return path.starts_with(directory); };
  return holds(path) && std::ranges::none_of(foreign_, holds_it);
}

std::vector<std::string> files_ending(const std::string& directory, std::initializer_list<std::string_view> suffixes) {
  std::vector<std::string> files;
  if (!is_directory(directory)) return files;
  walk_tree(directory, [&](const std::string& path, const struct stat& status) {
    if (base_name(path).starts_with('.')) return false;
    const auto ends_it = [&](std::string_view suffix) { return path.ends_with(suffix); };
    if (!S_ISDIR(status.st_mode) && std::ranges::any_of(suffixes, ends_it)) files.push_back(join_path(directory, path));
    return true;
  });
  return files;
}

void WarningTrap::write(const log::Entry& entry) {
  if (entry.level != log::Level::Warning || !site_.wrote(entry.location.path())) return;
  warnings.push_back(
      Error("language", "{}", trim(replace_all(entry.message, entry.location.describe(), ""))).at(entry.location));
}

}  // namespace bunraku::preview
