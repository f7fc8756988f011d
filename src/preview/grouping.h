#pragma once

#include <string_view>

#include "support/string_map.h"

namespace bunraku::preview {

/// Numbers things that happen on many nodes, so that the same thing gets the same number.
class Grouping {
 public:
  struct Group {
    size_t number = 0;         ///< From 0, in the order in which they first came.
    bool by_own_name = false;  ///< It matched only once each node's name was taken for the other's.
  };

  /// `identity` is all that makes the thing what it is, as it is on `node`. Only digests are kept.
  Group find(std::string_view identity, std::string_view node);

 private:
  StringMap<size_t> numbers_;
  size_t count_ = 0;
};

}  // namespace bunraku::preview
