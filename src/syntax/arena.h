#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "value/value.h"

namespace bunraku::ast {

/// Memory for one tree, freed all at once. It runs no destructors, except those of the values given to `own`.
class Arena {
 public:
  Arena();
  Arena(Arena&&) noexcept;
  Arena& operator=(Arena&&) = delete;
  ~Arena();

  template <class T>
  T* make() {
    return new (allocate(sizeof(T))) T();
  }

  template <class T>
  std::span<const T> copy(std::span<const T> items) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (items.empty()) return {};
    T* first = static_cast<T*>(allocate(items.size_bytes()));
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  /// `value` lies in this arena, and is released with it.
  void own(Value& value) { values_.push_back(&value); }

 private:
  void* allocate(size_t bytes);

  std::vector<std::unique_ptr<std::byte[]>> blocks_;
  std::span<std::byte> free_;
  std::vector<Value*> values_;
};

}  // namespace bunraku::ast
