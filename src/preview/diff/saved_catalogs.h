#pragma once

#include <string>
#include <vector>

#include "catalog/wire.h"

namespace bunraku::preview {

/// A directory of catalogs that Puppet made, each in a file NODE.json or NODE.yaml.
class SavedCatalogs {
 public:
  /// `root` is our copy of the code that they were made from. Throws Error if the directory holds no catalog.
  SavedCatalogs(std::string directory, const std::string& root);

  /// Sorted.
  const std::vector<std::string>& nodes() const { return nodes_; }
  /// The name and the directory of the environment that Puppet compiled; empty if the catalogs do not say.
  const std::string& environment() const { return environment_; }
  const std::string& code_directory() const { return code_directory_; }

  /// Throws Error if the node has none, or its file holds something else.
  Catalog read(const std::string& node, TypeResolver* resolver) const;
  /// Unless it is asked for rich data, `puppet catalog compile` writes a Deferred, a Binary and the like as a string.
  /// If the node's catalog has no rich data, this does the same to ours.
  void match_form(const std::string& node, Catalog& ours) const;

 private:
  /// Empty if the node has none.
  std::string file_of(const std::string& node) const;
  Value read_data(const std::string& node) const;

  std::string directory_;
  std::vector<std::string> nodes_;
  std::string environment_;
  std::string code_directory_;
};

}  // namespace bunraku::preview
