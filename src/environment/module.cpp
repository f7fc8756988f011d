
#include "environment/environment.h"
#include "support/error.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku {

const Value& Module::metadata() const {
  if (metadata_) return *metadata_;
  const std::string path = join_path(path_, "metadata.json");
  if (!is_file(path)) return metadata_.emplace();
  try {
    Value parsed = read_json_file(path);
    if (!parsed.is_hash()) throw Error("metadata-invalid", "it must hold an object").at(location_at_line(path, 1));
    parsed.freeze();
    return metadata_.emplace(std::move(parsed));
  } catch (const Error& error) {
    if (is_system_failure(error)) throw;
    log::warning_once(path, fmt::format("ignoring the metadata of module '{}': {}", name_, error.summary()));
  }
  return metadata_.emplace();
}

std::string Module::version() const { return metadata().get("version").string_or(); }

bool is_module_name(std::string_view name) {
  return consists_of(name, [](char c) { return is_word(c) && !is_upper(c); }) && is_lower(name[0]);
}

std::vector<Module> modules_in(const std::string& directory) {
  std::vector<Module> found;
  for (std::string& name : list_directory(directory)) {
    std::string path = join_path(directory, name);
    if (is_module_name(name) && is_directory(path)) found.emplace_back(std::move(name), std::move(path));
  }
  return found;
}

}  // namespace bunraku
