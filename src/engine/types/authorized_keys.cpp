#include "engine/types/authorized_keys.h"

#include "engine/attributes.h"
#include "engine/files/path_handle.h"
#include "engine/run.h"
#include "engine/types/account_database.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// `~/` or `%h/` may stand for the home directory.
std::vector<std::string> key_file_patterns(const Resource& user) {
  std::vector<std::string> patterns = strings_of(user.declared("purge_ssh_keys"));
  if (patterns.size() != 1) return patterns;
  if (patterns.front() == "true") return {"~/.ssh/authorized_keys"};
  return patterns.front() == "false" ? std::vector<std::string>() : patterns;
}

std::optional<std::string> key_file_path(Resource& user, const std::string& pattern) {
  if (pattern.starts_with('/')) return pattern;
  std::optional<std::string> home = optional_string(user, "home");
  if (const std::optional<UserEntry> entry = home ? std::nullopt : user_named(user.name())) home = entry->home;
  return home ? std::optional(*home + pattern.substr(pattern.find('/'))) : std::nullopt;
}

/// The comments of a file's keys, which are their names as resources.
std::vector<std::string> key_names_in(Run& run, const std::string& path) {
  const std::optional<PathHandle> handle = PathHandle::find(absolute_path(path), {.follow_last = true, .run = &run});
  if (!handle || !handle->status()) return {};
  const std::string keys = read_all(handle->open_file().get(), path);
  const Regex& key_line = Regex::get(R"((?:\A|\s)(?:sk-)?(?:ssh|ecdsa)-[-\w@.]+\s+[A-Za-z0-9+/=]+(?:\s+(.*))?\z)");
  std::vector<std::string> names;
  int unnamed = 0;
  for (const std::string_view line : split(keys, "\n")) {
    const std::optional<Match> key = line.starts_with('#') ? std::nullopt : key_line.search(line);
    if (!key) continue;
    const std::string_view comment = key->group(1).value_or("");
    names.push_back(comment.empty() ? fmt::format("{}:unnamed-{}", path, ++unnamed) : std::string(comment));
  }
  return names;
}

}  // namespace

void check_key_purging(const Resource& user) {
  for (const std::string& pattern : key_file_patterns(user)) {
    if (pattern.starts_with('/') || pattern.starts_with("~/") || pattern.starts_with("%h/")) continue;
    reject_value(user, "purge_ssh_keys", "true, false, or paths that start with /, ~/ or %h/");
  }
}

std::vector<Resource*> unmanaged_keys(Resource& user) {
  const std::vector<std::string> patterns = key_file_patterns(user);
  Run& run = user.run();
  std::vector<Resource*> keys;
  if (!patterns.empty() && run.find_type("ssh_authorized_key") == nullptr) {
    throw Error("unknown-type", "SSH keys cannot be purged without the type ssh_authorized_key (module sshkeys_core)");
  }
  for (const std::string& pattern : patterns) {
    const std::optional<std::string> path = key_file_path(user, pattern);
    for (const std::string& name : path ? key_names_in(run, *path) : std::vector<std::string>()) {
      if (run.find("Ssh_authorized_key", name) != nullptr) continue;
      CatalogResource key{.type = Symbol("Ssh_authorized_key"), .title = name};
      key.set(Symbol("ensure"), absent());
      key.set(Symbol("target"), Value::string(*path));
      key.set(Symbol("user"), Value::string(user.name()));
      keys.push_back(&run.create(std::move(key)));
      keys.back()->copy_metaparameters(user);
      keys.back()->mark_purging();
    }
  }
  return keys;
}

}  // namespace bunraku::engine
