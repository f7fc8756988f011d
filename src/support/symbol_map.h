#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/symbol.h"

namespace bunraku {

/// A map from names that keeps the order of insertion. Pointers to values last until the next change.
template <class T>
class SymbolMap {
 public:
  struct Entry {
    Symbol name;
    T value;
  };

  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  const Entry* begin() const { return entries_.data(); }
  const Entry* end() const { return entries_.data() + entries_.size(); }
  void reserve(size_t count) { entries_.reserve(count); }

  const T* find(Symbol name) const {
    if (slots_.empty()) {
      for (const Entry& entry : entries_) {
        if (entry.name == name) return &entry.value;
      }
      return nullptr;
    }
    const uint32_t position = slots_[slot_of(name)];
    return position != 0 ? &entries_[position - 1].value : nullptr;
  }
  T* find(Symbol name) { return const_cast<T*>(std::as_const(*this).find(name)); }
  bool contains(Symbol name) const { return find(name) != nullptr; }

  /// Adds an entry, or changes the value of one where it stands.
  T& set(Symbol name, T value) {
    if (T* existing = find(name)) return *existing = std::move(value);
    entries_.push_back({name, std::move(value)});
    if (entries_.size() * 2 > slots_.size()) {
      rebuild_index();
    } else {
      slots_[slot_of(name)] = entries_.size();
    }
    return entries_.back().value;
  }

  /// Adds an empty value if the name is absent.
  T& operator[](Symbol name) {
    T* found = find(name);
    return found != nullptr ? *found : set(name, {});
  }

  void erase(Symbol name) {
    if (std::erase_if(entries_, [&](const Entry& entry) { return entry.name == name; }) > 0) rebuild_index();
  }

 private:
  /// The slot that holds `name`, or the free one where it belongs.
  size_t slot_of(Symbol name) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = (name.hash() * 0x9E3779B97F4A7C15 >> 32) & mask;
    while (slots_[slot] != 0 && entries_[slots_[slot] - 1].name != name) slot = (slot + 1) & mask;
    return slot;
  }

  void rebuild_index() {
    constexpr size_t kSmall = 12;
    slots_.clear();
    if (entries_.size() <= kSmall) return;
    slots_.resize(std::bit_ceil(entries_.size() * 3));
    for (size_t i = 0; i < entries_.size(); ++i) slots_[slot_of(entries_[i].name)] = i + 1;
  }

  std::vector<Entry> entries_;
  std::vector<uint32_t> slots_;  ///< Open addressing: a position plus one, or 0. Empty while the map is small.
};

}  // namespace bunraku
