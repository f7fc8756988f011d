#include "server/confinement/protected_paths.h"

#include <algorithm>

#include "environment/settings.h"
#include "server/configuration.h"
#include "server/console_tokens.h"
#include "store/puppetdb/puppetdb_store.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

using PathList = std::vector<std::string>;

PathList existing_real_paths(const PathList& paths) {
  PathList found;
  for (const std::string& path : paths) {
    const std::optional<std::string> real = path.starts_with('/') ? real_path_of(path) : std::nullopt;
    if (real && !contains(found, *real)) found.push_back(*real);
  }
  return found;
}

PathList paths_in_settings(const Settings& settings, std::initializer_list<std::string_view> names) {
  return strings_of(names, [&](std::string_view name) { return settings.string(name); });
}

/// A directory that also holds code or state cannot be hidden whole. Its keys are then hidden one by one.
PathList key_directories(const Settings& settings) {
  PathList directories = existing_real_paths(paths_in_settings(settings, {"cadir", "privatekeydir", "privatedir"}));
  const PathList needed = existing_real_paths(paths_in_settings(settings, {"confdir", "codedir", "vardir"}));
  std::ranges::sort(directories);
  PathList outermost;
  for (const std::string& directory : directories) {
    const auto inside = [&](const std::string& path) { return is_within(path, directory); };
    if (std::ranges::none_of(needed, inside) && !is_within_any(directory, outermost)) {
      outermost.push_back(directory);
    }
  }
  return outermost;
}

PathList paths_for_workers(const Configuration& configuration) {
  const Settings& settings = configuration.settings;
  PathList paths =
      paths_in_settings(settings, {"confdir", "codedir", "vardir", "ssldir", "cadir", "bucketdir", "reportdir",
                                   "inventory", "hiera_config", "fileserverconfig", "trusted_oid_mapping_file",
                                   "trusted_external_command", "external_nodes", "default_manifest", "manifest"});
  paths.insert(paths.end(), {store_file(configuration), puppetdb_config_path(settings), configuration.code_id_command,
                             configuration.code_content_command});
  for (std::string& directory : configuration.facts_files.directories()) paths.push_back(std::move(directory));
  for (const std::string_view name : {"environmentpath", "basemodulepath", "modulepath"}) {
    for (std::string& directory : settings.list(name)) paths.push_back(std::move(directory));
  }
  for (std::string& real : existing_real_paths(paths)) paths.push_back(std::move(real));
  std::erase_if(paths, [](const std::string& path) { return !path.starts_with('/'); });
  return paths;
}

}  // namespace

ProtectedPaths::ProtectedPaths(const Configuration& configuration) {
  const Settings& settings = configuration.settings;
  PathList keys = paths_in_settings(settings, {"cakey", "hostprivkey", "passfile"});
  keys.push_back(join_path(settings.string("cadir"), "root_key.pem"));
  keys.push_back(ConsoleTokens::path(settings));
  secrets = existing_real_paths(keys);
  hidden = key_directories(settings);
  for (const std::string& secret : secrets) {
    if (!is_within_any(secret, hidden)) hidden.push_back(secret);
  }
  published = existing_real_paths(
      paths_in_settings(settings, {"cacert", "cacrl", "capub", "signeddir", "localcacert", "hostcrl", "hostcert"}));
  std::erase_if(published, [&](const std::string& path) {
    const auto inside = [&](const std::string& secret) { return is_within(secret, path); };
    return !is_within_any(path, hidden) || std::ranges::any_of(secrets, inside);
  });

  PathList files = paths_in_settings(settings, {"config", "autosign", "ssldir"});
  files.push_back(configuration.access.origin());
  configuration_files = existing_real_paths(files);
  const PathList state = existing_real_paths(paths_in_settings(settings, {"vardir"}));
  std::erase_if(configuration_files, [&](const auto& path) { return !state.empty() && is_within(state[0], path); });
  confdir = real_path_of(settings.string("confdir")).value_or("");
  agent_directories = existing_real_paths(agent_directories_in_vardir(configuration));
  installation = existing_real_paths({data_path(""), library_path("")});
  site_paths = paths_for_workers(configuration);
  code_directories = existing_real_paths(settings.list("environmentpath"));
  if (const auto codedir = real_path_of(settings.string("codedir"))) code_directories.push_back(*codedir);
  if (const std::string file = store_file(configuration); !file.empty()) {
    const std::string directory(parent_path(file));
    store = real_path_of(file).value_or(join_path(real_path_of(directory).value_or(directory), base_name(file)));
  }
}

bool is_within_any(std::string_view path, const std::vector<std::string>& directories) {
  return std::ranges::any_of(directories, [&](const auto& one) { return is_within(path, one); });
}

std::set<std::string> ancestors_of(std::initializer_list<PathList> lists) {
  std::set<std::string> ancestors;
  for (const PathList& paths : lists) {
    for (const std::string& path : paths) {
      for (size_t slash = 0; path.size() > 1 && slash != std::string::npos; slash = path.find('/', slash + 1)) {
        ancestors.insert(path.substr(0, std::max<size_t>(slash, 1)));
      }
    }
  }
  return ancestors;
}

std::vector<std::string> agent_directories_in_vardir(const Configuration& configuration) {
  const Settings& settings = configuration.settings;
  PathList directories = paths_in_settings(settings, {"libdir", "pluginfactdest", "client_datadir", "ruby_cache"});
  for (std::string& directory : settings.list("factpath")) directories.push_back(std::move(directory));
  std::erase_if(directories, [&](const auto& path) { return parent_path(path) != settings.string("vardir"); });
  return directories;
}

std::string store_file(const Configuration& configuration) {
  const std::string location = configuration.settings.string("store");
  return location.empty() || contains(location, "://") ? "" : absolute_path(location);
}

}  // namespace bunraku::server
