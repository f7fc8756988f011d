#pragma once

#include <string>
#include <vector>

#include "environment/settings.h"
#include "preview/options.h"
#include "value/value.h"

namespace bunraku::preview {

/// The nodes whose compiles read a file, or look for it.
struct FileUsers {
  std::string file;
  std::vector<std::string> nodes;
  /// Those of which it cannot be told: the file was read once for many nodes, or they run a program that could read it.
  std::vector<std::string> possible_nodes;
  /// The other nodes that do not compile, and so might have come to it.
  std::vector<std::string> failed_nodes;
  size_t node_count = 0;
  size_t compiled_nodes = 0;

  /// The nodes, or if there are none the possible ones.
  const std::vector<std::string>& listed() const { return nodes.empty() ? possible_nodes : nodes; }
  /// What `listed` leaves unsaid, a line each.
  std::vector<std::string> remarks() const;
  Value to_data() const;
};

/// `path` is a file or a directory, which need not exist. Throws Error if the search cannot begin.
FileUsers find_file_users(const Settings& settings, const Options& options, const std::string& path);

}  // namespace bunraku::preview
