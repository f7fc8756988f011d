#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/error.h"

namespace bunraku::engine {

class Resource;

/// Applies the rule of `catalog/placeholder.h` to live resources. What comes from a `source` is exempt, even where a
/// module such as concat makes it part of a file's content.
class PlaceholderGuard {
 public:
  /// For each source that a module reads.
  void note_source(std::string_view bytes);
  /// Takes the sources read since the last call to be in the content of `made`.
  void assign_sources(const std::vector<Resource*>& made);

  /// At a resource's turn, makes it fail if it would write the placeholder.
  void check(Resource& resource) const;

 private:
  std::optional<Error> find_in(Resource& resource) const;

  std::vector<std::string> unassigned_;  ///< Only sources that hold the placeholder are kept.
  std::unordered_map<const Resource*, std::vector<std::string>> sources_;
};

}  // namespace bunraku::engine
