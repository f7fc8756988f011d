#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deploy/sources.h"
#include "value/value.h"

namespace bunraku {

/// A repository each of whose branches is an environment.
struct ControlRepository {
  std::string name;
  std::string remote;
  std::string basedir;  ///< Absolute.
  Value prefix;         ///< True for the source's name, or a String.
  std::string strip_component;
  std::string invalid_branches;
  std::vector<std::string> ignore_branch_prefixes;
  std::string filter_command;
  std::string puppetfile_name;
};

/// r10k.yaml.
struct R10kConfig {
  std::string path;  ///< Empty if there is no such file.
  std::vector<ControlRepository> repositories;
  std::vector<std::string> postrun;
  std::string write_lock;
  std::vector<std::string> purge_levels{"deployment", "puppetfile"};
  std::vector<std::string> purge_allowlist;
  bool exclude_spec = false;

  bool purges(std::string_view level) const;
};

/// Reads the file `given`, or else the first r10k.yaml in the working directory, /etc/puppetlabs/r10k and /etc. What it
/// says of the cache, the Forge, git and proxies goes into `sources`. Throws Error with the line of a mistake.
R10kConfig read_r10k_config(const std::optional<std::string>& given, Sources& sources);

}  // namespace bunraku
