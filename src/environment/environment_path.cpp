#include "environment/environment_path.h"

#include "environment/environment.h"
#include "support/directories.h"
#include "support/error_names.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {

std::string locate_environment(const Settings& settings, std::string_view name) {
  check_environment_name(name);
  for (const std::string& directory : settings.list("environmentpath")) {
    std::string path = join_path(directory, name);
    if (!is_directory(path)) continue;
    const std::string target = settings.boolean("versioned_environment_dirs") ? link_target(path) : "";
    return target.empty() ? path : absolute_path(target, directory);
  }
  return "";
}

std::vector<std::string> environment_names(const Settings& settings) {
  std::vector<std::string> names;
  for (const std::string& directory : settings.list("environmentpath")) {
    for (const std::string& name : list_directory(directory)) {
      if (consists_of(name, is_word) && is_directory(join_path(directory, name))) names.push_back(name);
    }
  }
  sort_unique(names);
  return names;
}

Error missing_environment(const Settings& settings, std::string_view name) {
  return Error(errors::kEnvironmentNotFound, "there is no environment named '{}' in {}", name,
               settings.string("environmentpath"))
      .suggest(name, environment_names(settings));
}

std::string environment_conf_value(const std::string& directory, std::string_view name) {
  for (const IniFile::Entry& entry : IniFile(join_path(directory, "environment.conf")).entries()) {
    if (entry.section == "main" && entry.name == name) return entry.value;
  }
  return "";
}

}  // namespace bunraku
