#include "environment/lock_file.h"

#include <algorithm>

#include "environment/dependencies.h"
#include "support/digest.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "value/json.h"
#include "value/key_locations.h"
#include "value/semver.h"

namespace bunraku {
namespace {

constexpr int64_t kLockFormat = 1;

constexpr std::pair<std::string_view, std::string LockedModule::*> kLockStrings[] = {
    {"forge", &LockedModule::forge},      {"git", &LockedModule::git},         {"requested", &LockedModule::requested},
    {"version", &LockedModule::version},  {"commit", &LockedModule::commit},   {"sha256", &LockedModule::sha256},
    {"folder", &LockedModule::directory}, {"content", &LockedModule::content},
};
constexpr std::pair<std::string_view, bool LockedModule::*> kLockFlags[] = {{"placed", &LockedModule::placed},
                                                                            {"dependency", &LockedModule::dependency}};

Error malformed_lock(std::string_view problem, Location location) {
  return Error("lock-invalid", "{} is damaged: {}", kLockFileName, problem)
      .at(location)
      .note("restore it, or remove it and deploy again");
}

}  // namespace

std::string LockedModule::describe() const {
  return git.empty() ? fmt::format("{} {}", forge, version) : fmt::format("commit {:.12}", commit);
}

std::string LockedModule::path_from(const std::string& root) const {
  return absolute_path(join_path(directory, name), root);
}

LockedModule read_locked_module(std::string_view name, const Value& entry, Location location) {
  LockedModule module{.name = std::string(name), .location = location};
  if (!consists_of(name, is_word) || !entry.is_hash())
    throw malformed_lock(fmt::format("'{}' is not a module's entry", name), location);
  for (const auto& [key, member] : kLockStrings) {
    if (const Value value = entry.get(key); value.is_string()) module.*member = value.as_string();
  }
  for (const auto& [key, member] : kLockFlags) module.*member = entry.get(key).truthy();
  const bool released = is_forge_name(module.forge) && SemanticVersion::parse(module.version);
  if (module.git.empty() ? !released : !is_commit_id(module.commit) || !module.forge.empty()) {
    throw malformed_lock(fmt::format("'{}' needs either forge and version, or git and commit", name), location);
  }
  return module;
}

Value locked_module_data(const LockedModule& module) {
  Hash entry;
  for (const auto& [key, member] : kLockStrings) {
    if (!(module.*member).empty()) entry.set(key, Value::string(module.*member));
  }
  for (const auto& [key, member] : kLockFlags) {
    if (module.*member) entry.set(key, Value::boolean(true));
  }
  return Value::hash(std::move(entry));
}

std::optional<std::vector<LockedModule>> read_lock_file(const std::string& path) {
  if (!path_exists(path)) return std::nullopt;
  KeyLocations locations;
  const uint32_t file = add_source(path, read_text_file(path));
  const Value lock = parse_json_source(file, {.locations = &locations});
  const Value format = lock.get("format");
  if (!format.is_integer()) throw malformed_lock("it gives no format", {file, 0});
  if (format.as_integer() > kLockFormat) {
    throw Error("lock-too-new", "{} has format {}, which needs a newer release of bunraku", kLockFileName,
                format.as_integer())
        .at(locations.of_key(lock, "format"));
  }
  const Value entries = lock.get("modules");
  if (!entries.is_hash()) throw malformed_lock("it lists no modules", {file, 0});
  std::vector<LockedModule> modules;
  for (const auto& [name, entry] : entries.as_hash()) {
    modules.push_back(read_locked_module(name.as_string(), entry, locations.of_entry(entries, modules.size())));
  }
  std::ranges::sort(modules, {}, &LockedModule::name);
  return modules;
}

std::string lock_file_text(std::vector<LockedModule> modules) {
  std::ranges::sort(modules, {}, &LockedModule::name);
  Hash entries;
  for (const LockedModule& module : modules) entries.set(module.name, locked_module_data(module));
  return to_pretty_json(
             Value::hash({{"format", Value::integer(kLockFormat)}, {"modules", Value::hash(std::move(entries))}})) +
         "\n";
}

bool is_commit_id(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool is_forge_name(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, "-");
  return parts.size() == 2 && consists_of(parts[0], is_word) && consists_of(parts[1], is_word);
}

std::string content_checksum(const std::string& directory) {
  Digest digest(Digest::Algorithm::Sha256);
  walk_tree(directory, [&](const std::string& entry, const struct stat& status) {
    if (entry == ".git" || entry == "spec") return false;
    const bool link = S_ISLNK(status.st_mode);
    if (!link && !S_ISREG(status.st_mode)) return true;
    const std::string path = join_path(directory, entry);
    const std::string bytes = link ? read_link(path) : read_file(path);
    digest.update(fmt::format("{} {} {}:{}", link ? "link" : "file", bytes.size(), entry.size(), entry));
    digest.update(bytes);
    return true;
  });
  return digest.finish_hex();
}

std::string checked_out_commit(const std::string& directory) {
  const std::string text = read_file_if_present(join_path(directory, ".git/HEAD")).value_or("");
  return is_commit_id(trim(text)) ? std::string(trim(text)) : "";
}

bool is_locked_copy(const LockedModule& locked, const std::string& directory) {
  if (locked.git.empty()) {
    const Module copy(locked.name, directory);
    return copy.version() == locked.version && equals_ignoring_case(full_module_name(copy), locked.forge);
  }
  const std::string commit = checked_out_commit(directory);
  return commit.empty() ? content_checksum(directory) == locked.content : commit == locked.commit;
}

}  // namespace bunraku
