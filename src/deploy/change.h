#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "environment/tree_change.h"
#include "support/scratch.h"
#include "support/string_map.h"

namespace bunraku {

/// Keeps other deploys out of a directory that exists. It says so if it has to wait.
Descriptor lock_for_deploy(const std::string& path);

/// Everything that one deploy does to one directory. Nothing there changes before `commit`, and other deploys of that
/// directory wait for as long as this lasts. Paths are absolute.
class Change : NonCopyable {
 public:
  explicit Change(std::string root);
  ~Change();

  const std::string& root() const { return root_; }
  /// The path of one of our own files for this directory.
  std::string state_path(std::string_view name) const;

  /// A free path from which a rename can reach `target`.
  std::string stage(const std::string& target);
  void replace(const std::string& staged, const std::string& target);
  void remove(const std::string& target);
  void write(const std::string& target, std::string_view text);

  /// Whether something is at `path` and has not been planned away.
  bool holds(const std::string& path) const;
  bool empty() const { return moves_.empty(); }
  void commit();

 private:
  std::string root_;
  Descriptor lock_;
  std::string state_;
  std::vector<std::unique_ptr<Scratch>> scratches_;
  size_t staged_ = 0;
  std::vector<TreeMove> moves_;
  StringSet removed_;
};

}  // namespace bunraku
