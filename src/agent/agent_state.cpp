#include "agent/agent_state.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "environment/settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku::remote {
namespace {

constexpr std::string_view kReasonKey = "disabled_message";

/// Nothing if the cache is turned off.
std::optional<std::string> cached_catalog_path(const Settings& settings, std::string_view node) {
  const std::string form = settings.string("catalog_cache_terminus");
  if (settings.given("catalog_cache_terminus") && (form.empty() || form == "none")) return std::nullopt;
  if (!form.empty() && form != "json") {
    log::warning_once("catalog cache", fmt::format("The catalog is cached as json, and not as {}", form));
  }
  if (contains(node, "/")) throw Error("node-name-invalid", "'{}' cannot be the name of a file", node);
  return fmt::format("{}/catalog/{}.json", settings.string("client_datadir"), node);
}

}  // namespace

void disable_agent(const Settings& settings, std::string_view reason) {
  const std::string path = settings.string("agent_disabled_lockfile");
  log::notice("Disabling Puppet.");
  if (path_exists(path)) return;
  Hash data;
  data.set(kReasonKey, Value::string(reason));
  make_directories(std::string(parent_path(path)));
  write_file_atomically(path, to_lossy_json(Value::hash(std::move(data))));
}

void enable_agent(const Settings& settings) {
  const std::string path = settings.string("agent_disabled_lockfile");
  log::notice("Enabling Puppet.");
  if (unlink(path.c_str()) != 0 && errno != ENOENT) throw system_failure("remove", path);
}

std::optional<std::string> reason_for_disabling(const Settings& settings) {
  const std::optional<std::string> text = read_file_if_present(settings.string("agent_disabled_lockfile"));
  if (!text) return std::nullopt;
  try {
    return parse_json(*text).get(kReasonKey).string_or();
  } catch (const Error&) {
    // Someone made the file by hand, and it counts all the same.
    return std::string(trim(*text));
  }
}

std::optional<std::string> last_server_environment(const Settings& settings) {
  const std::string path = settings.string("lastrunfile");
  try {
    const Value summary = parse_yaml(read_file_if_present(path).value_or(""), path);
    const Value application = summary.get("application");
    if (application.get("run_mode").string_or() != "agent") return std::nullopt;
    const std::string converged = application.get("converged_environment").string_or();
    return converged != application.get("initial_environment").string_or() ? converged : "";
  } catch (const Error& error) {
    log::debug("The last run's environment is unknown: " + error.summary());
    return std::nullopt;
  }
}

std::optional<std::string> read_cached_catalog(const Settings& settings, std::string_view node) {
  const std::optional<std::string> path = cached_catalog_path(settings, node);
  return path ? read_file_if_present(*path) : std::nullopt;
}

void write_cached_catalog(const Settings& settings, std::string_view node, std::string_view text) {
  try {
    const std::optional<std::string> path = cached_catalog_path(settings, node);
    if (!path) return;
    log::info(fmt::format("Caching catalog for {}", node));
    // A catalog holds passwords.
    make_directories(settings.string("client_datadir"), S_IRWXU | S_IRGRP | S_IXGRP);
    make_directories(std::string(parent_path(*path)));
    write_file_atomically(*path, text, S_IRUSR | S_IWUSR | S_IRGRP);
  } catch (const Error& error) {
    log::error("Could not cache the catalog: " + error.message());
  }
}

}  // namespace bunraku::remote
