#pragma once

#include <algorithm>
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

/// A T for each of `items`. `make` is a function or a member, as in `vector_of<Symbol>(fields, &Field::name)`.
template <class T, class Items, class Make>
std::vector<T> vector_of(const Items& items, const Make& make) {
  std::vector<T> made;
  made.reserve(std::size(items));
  for (const auto& item : items) made.emplace_back(std::invoke(make, item));
  return made;
}

template <class Items, class Make>
std::vector<std::string> strings_of(const Items& items, const Make& make) {
  return vector_of<std::string>(items, make);
}

template <class T>
void sort_unique(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace bunraku
