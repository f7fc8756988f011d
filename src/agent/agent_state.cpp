#include "agent/agent_state.h"

#include <sys/stat.h>

#include "environment/settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
#include "value/yaml.h"

namespace bunraku::remote {

std::optional<std::string> cached_catalog_path(const Settings& settings, std::string_view node) {
  const std::string form = settings.string("catalog_cache_terminus");
  if (settings.given("catalog_cache_terminus") && (form.empty() || form == "none")) return std::nullopt;
  if (!form.empty() && form != "json") {
    log::warning_once("catalog cache", fmt::format("The catalog is cached as json, and not as {}", form));
  }
  if (contains(node, "/")) throw Error("node-name-invalid", "'{}' cannot be the name of a file", node);
  return fmt::format("{}/catalog/{}.json", settings.string("client_datadir"), node);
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

void write_cached_catalog(const Settings& settings, std::string_view node, std::string_view json) {
  try {
    const std::optional<std::string> path = cached_catalog_path(settings, node);
    if (!path) return;
    log::info(fmt::format("Caching catalog for {}", node));
    // A catalog holds passwords.
    make_directories(settings.string("client_datadir"), S_IRWXU | S_IRGRP | S_IXGRP);
    make_parent_directories(*path);
    write_file_atomically(*path, json, S_IRUSR | S_IWUSR | S_IRGRP);
  } catch (const Error& error) {
    log::error("Could not cache the catalog: " + error.message());
  }
}

}  // namespace bunraku::remote
