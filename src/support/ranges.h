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

/// The value that `map` has for `key`, or null.
template <class Map, class Key>
auto* find_value(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found != map.end() ? &found->second : nullptr;
}

/// A copy of that value, or else an empty one, such as a null pointer.
template <class Map, class Key>
typename Map::mapped_type value_or_empty(const Map& map, const Key& key) {
  const auto* value = find_value(map, key);
  return value != nullptr ? *value : typename Map::mapped_type();
}

/// The value that `map` has for `key`, which `make` gives the first time. `make` may add to `map`.
template <class Map, class Key, class Make>
auto& find_or_make(Map& map, const Key& key, const Make& make) {
  auto* value = find_value(map, key);
  return value != nullptr ? *value : map.emplace(key, make()).first->second;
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
