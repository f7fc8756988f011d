#pragma once

#include <functional>
#include <iterator>
#include <string>
#include <vector>

namespace bunraku {

/// The first of `items` that passes `test`, or null.
template <class Items, class Test>
auto find_where(Items& items, const Test& test) -> decltype(&*std::begin(items)) {
  for (auto& item : items) {
    if (test(item)) return &item;
  }
  return nullptr;
}

/// A string for each of `items`. `make` is a function or a member, as in `strings_of(nodes, &Node::name)`.
template <class Items, class Make>
std::vector<std::string> strings_of(const Items& items, const Make& make) {
  std::vector<std::string> strings;
  strings.reserve(std::size(items));
  for (const auto& item : items) strings.emplace_back(std::invoke(make, item));
  return strings;
}

}  // namespace bunraku
