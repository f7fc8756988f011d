#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace bunraku {

struct StringHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

/// Containers keyed by strings that can be searched with a string_view. Their elements never move.
template <class T>
using StringMap = std::unordered_map<std::string, T, StringHash, std::equal_to<>>;
using StringSet = std::unordered_set<std::string, StringHash, std::equal_to<>>;

}  // namespace bunraku
