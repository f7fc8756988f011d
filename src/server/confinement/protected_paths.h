#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace bunraku::server {

struct Configuration;

/// What a confined worker must not read or change. Each path exists, and has its links resolved.
struct ProtectedPaths {
  /// As the file system is now.
  explicit ProtectedPaths(const Configuration& configuration);

  /// The keys and their password.
  std::vector<std::string> secrets;
  /// The directories that hold them, and so perhaps their backups too; and any secret that lies elsewhere.
  std::vector<std::string> hidden;
  /// The certificates and revocation lists within those, which manifests do read.
  std::vector<std::string> published;
  /// What decides, now or at the next start, where the keys are and who may use them.
  std::vector<std::string> configuration_files;
  std::string confdir;
  /// Where root's agent on this machine loads plugins and catalogs from.
  std::vector<std::string> agent_directories;
  /// The program's own Ruby and libraries.
  std::vector<std::string> installation;
  /// The files and directories that settings name for workers. These alone need not exist, and may go through links.
  std::vector<std::string> site_paths;
  std::vector<std::string> code_directories;
  /// Empty unless the store is a file. It need not exist.
  std::string store;
};

/// Whether `path` is one of `directories` or lies below one, by comparing the strings.
bool is_within_any(std::string_view path, const std::vector<std::string>& directories);
/// The directories above the absolute paths in `lists`, each before those below it.
std::set<std::string> ancestors_of(std::initializer_list<std::vector<std::string>> lists);
/// The directories within `vardir` that `ProtectedPaths::agent_directories` has once they exist.
std::vector<std::string> agent_directories_in_vardir(const Configuration& configuration);
/// The absolute path of the SQLite store, or an empty string.
std::string store_file(const Configuration& configuration);

}  // namespace bunraku::server
