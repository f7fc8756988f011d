#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/types/file/file_spec.h"

namespace bunraku::engine {

/// What a recursion wants of one thing below its directory, besides the attributes that all of them share.
struct TreeMember {
  std::string_view ensure;
  std::string target;
  std::optional<SourceFile> source;
};

struct RecursionResult {
  /// By absolute path. What another file resource manages is left out, with all below it.
  std::map<std::string, TreeMember> members;
  /// The first source that exists, if it is on a server, which then need not be asked again.
  std::optional<SourceFile> served_root;
  /// Whether `target` is a directory, which is then mirrored by a directory of links.
  bool mirrors_target = false;
};

/// Compares what is below a file's path with its sources or its target.
RecursionResult plan_recursion(const Resource& file, const FileSpec& spec);

}  // namespace bunraku::engine
