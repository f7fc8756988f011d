#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "syntax/parser.h"

namespace bunraku::ast {

/// The defaults of a manifest's parameters, as they are written. It reads the source again, with its warnings.
class DefaultSources {
 public:
  explicit DefaultSources(const Program& manifest);

  /// For a parameter of a definition, which has a default. One with a heredoc runs to the line that ends the heredoc.
  std::string_view of(const Parameter& parameter) const { return by_offset_.at(parameter.location.offset); }
  /// Whether `node` is a heredoc, which the tree does not tell from a string.
  static bool is_heredoc(const Node& node);

 private:
  std::unordered_map<uint32_t, std::string_view> by_offset_;
};

}  // namespace bunraku::ast
