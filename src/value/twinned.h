#pragma once

#include <optional>

#include "value/value.h"

// An array or hash that module Ruby has been given is twinned: from then on the Ruby object holds the truth, and
// `as_array` and `as_hash` compare the two before they answer, if Ruby has run since they last did. That takes time in
// proportion to the container's own size. The functions here ask for one fact, and take constant time.
namespace bunraku {

/// What the bridge to Ruby does for a twinned container. Each may throw Error.
struct TwinReader {
  void (*refresh)(const Value& container);
  size_t (*size)(const Value& container);
  /// An array's key is an Integer that is not negative.
  std::optional<Value> (*find)(const Value& container, const Value& key);
};

namespace detail {

const TwinReader*& twin_reader();

inline bool& twinned_flag(const Value& container) {
  const Cell* cell = container.identity();
  return container.is_array() ? static_cast<const ContainerCell<Array>*>(cell)->twinned
                              : static_cast<const ContainerCell<Hash>*>(cell)->twinned;
}

}  // namespace detail

inline bool is_twinned(const Value& container) { return detail::twinned_flag(container); }

/// `reader` must outlive every container. `freeze` and `overwrite` undo this.
inline void set_twinned(const Value& container, const TwinReader& reader) {
  detail::twin_reader() = &reader;
  detail::twinned_flag(container) = true;
}

inline void clear_twinned(const Value& container) { detail::twinned_flag(container) = false; }

inline size_t container_size(const Value& container) {
  if (is_twinned(container)) return detail::twin_reader()->size(container);
  return container.is_array() ? container.as_array().size() : container.as_hash().size();
}

/// A negative index counts from the end. Nothing beyond either end.
inline std::optional<Value> array_element(const Value& array, int64_t index) {
  const auto size = static_cast<int64_t>(container_size(array));
  if (index < 0) index += size;
  if (index < 0 || index >= size) return std::nullopt;
  return is_twinned(array) ? detail::twin_reader()->find(array, Value::integer(index)) : array.as_array()[index];
}

/// Undef if the key is absent.
inline Value hash_value(const Value& hash, const Value& key) {
  return is_twinned(hash) ? detail::twin_reader()->find(hash, key).value_or(Value()) : hash.as_hash().get(key);
}

/// A pass over a hash during which Ruby may run. As in Ruby, it gives each value as it is by then, and skips a key
/// that has been deleted.
class HashPass {
 public:
  explicit HashPass(Value hash) : hash_(std::move(hash)), next_(hash_.as_hash().begin()), end_(hash_.as_hash().end()) {}

  std::optional<Hash::Entry> next() {
    while (next_ != end_) {
      const Hash::Entry& entry = *next_++;
      if (!is_twinned(hash_)) return entry;
      if (auto value = detail::twin_reader()->find(hash_, entry.key)) return Hash::Entry{entry.key, std::move(*value)};
    }
    return std::nullopt;
  }

 private:
  Value hash_;
  // Contents that a refresh replaces last until the compile ends.
  const Hash::Entry* next_;
  const Hash::Entry* end_;
};

}  // namespace bunraku
