#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/files/path_handle.h"

namespace bunraku::engine {

struct TreeOptions {
  /// With `follow_last`, links inside the tree are followed too, except into a directory that holds them.
  LinkRules links;
  /// 1 is the directory's own entries.
  std::optional<int64_t> depth;
  /// Patterns for names to leave out, with all below them.
  std::vector<std::string> ignore;
  /// More entries are an error. With 0 a large tree only draws a warning, and with -1 not even that.
  int64_t most_files = 0;
};

struct TreeEntry {
  std::string relative_path;
  FileStatus status;
};

/// Everything below `root`, sorted by path; nothing unless that is a directory.
std::vector<TreeEntry> list_tree(const std::string& root, const TreeOptions& options);

/// Copies a file, link or whole directory with its owners and modes, replacing any file or link at `to`.
void copy_tree(const PathHandle& from, const PathHandle& to);

}  // namespace bunraku::engine
