#pragma once

#include <cassert>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "value/cell.h"

namespace bunraku {

enum class Kind : uint8_t {
  Undef,
  Default,
  Boolean,
  Integer,
  Float,
  // Those from here on live in a Cell.
  String,
  Array,
  Hash,
  // Those from here on are a subclass of Rich.
  Regexp,
  Type,  ///< Resource references too: File['/a'] is a type.
  Sensitive,
  Binary,
  Timespan,
  Timestamp,
  SemVer,
  SemVerRange,
  Uri,
  Object,  ///< An instance of an Object type, such as Deferred or Error.
  Iterator,
  Runtime,  ///< Something of the implementation's own: a collector, a lookup context, a Ruby object.
};

class Value;
class Hash;
using Array = std::vector<Value>;

/// A value beyond JSON's. A subclass declares `static constexpr Kind kKind` and is immutable once it is in a Value.
class Rich : public Cell {
 public:
  virtual Kind kind() const = 0;
  /// Ruby's `eql?`, which is what hash keys use. `other` has the same kind.
  virtual bool equals(const Rich& other) const { return this == &other; }
  /// Equal values have equal codes.
  virtual size_t hash_code() const { return static_cast<size_t>(kind()); }
  /// What Ruby's `to_s` gives in Puppet.
  virtual std::string to_string() const = 0;
  /// For a Runtime value: the name of its built-in Object type or its Ruby class, which type checks go by.
  virtual std::string class_name() const { return ""; }
};

/// Any Puppet value. Copies are cheap and share their contents.
///
/// Contents are immutable, with one exception: module Ruby may change a container that it is given, and every holder
/// must then see the change (twinned.h). So a container that outlives one compile, such as facts or cached data, is
/// frozen, and whatever hands such data to a manifest as its own gives a fresh copy.
class Value {
 public:
  /// Undef.
  Value() = default;
  template <class T>
    requires std::is_base_of_v<Rich, T>
  Value(const Ref<T>& rich) : Value(rich->kind(), rich.get()) {}
  Value(const Value& other) : kind_(other.kind_), payload_(other.payload_) {
    if (kind_ >= Kind::String) payload_.cell->retain();
  }
  Value(Value&& other) noexcept : kind_(other.kind_), payload_(other.payload_) { other.kind_ = Kind::Undef; }
  Value& operator=(Value other) noexcept {
    std::swap(kind_, other.kind_);
    std::swap(payload_, other.payload_);
    return *this;
  }
  ~Value() {
    if (kind_ >= Kind::String) payload_.cell->release();
  }

  static Value default_value() { return {Kind::Default, Payload{.integer = 0}}; }
  static Value boolean(bool value) { return {Kind::Boolean, Payload{.integer = value ? 1 : 0}}; }
  static Value integer(int64_t value) { return {Kind::Integer, Payload{.integer = value}}; }
  static Value floating(double value) { return {Kind::Float, Payload{.floating = value}}; }
  /// Bytes, normally UTF-8.
  static Value string(std::string_view text);
  /// Undef in place of an empty string.
  static Value string_or_undef(std::string_view text) { return text.empty() ? Value() : string(text); }
  static Value array(Array items);
  static Value array();
  static Value strings(const std::vector<std::string>& strings);
  static Value hash(Hash entries);
  static Value hash();
  template <class T, class... Args>
  static Value make(Args&&... args) {
    return Value(T::kKind, new T(std::forward<Args>(args)...));
  }

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  bool is_undef() const { return is(Kind::Undef); }
  bool is_default() const { return is(Kind::Default); }
  bool is_boolean() const { return is(Kind::Boolean); }
  bool is_integer() const { return is(Kind::Integer); }
  bool is_float() const { return is(Kind::Float); }
  bool is_number() const { return is_integer() || is_float(); }
  bool is_string() const { return is(Kind::String); }
  bool is_array() const { return is(Kind::Array); }
  bool is_hash() const { return is(Kind::Hash); }
  bool is_container() const { return is_array() || is_hash(); }
  bool is_rich() const { return kind_ > Kind::Hash; }
  /// Everything but undef and false.
  bool truthy() const { return !is_undef() && !(is_boolean() && payload_.integer == 0); }

  // Each of these asserts the kind. Views and references last as long as any copy of the value.
  bool as_boolean() const;
  int64_t as_integer() const;
  /// An Integer or a Float.
  double as_number() const;
  /// A NUL byte follows the string.
  std::string_view as_string() const;
  /// These two first take in what Ruby has changed, and throw Error if it has made the container hold itself.
  const Array& as_array() const;
  const Hash& as_hash() const;
  const Rich& as_rich() const;
  template <class T>
  const T& as() const {
    assert(is(T::kKind));
    return static_cast<const T&>(as_rich());
  }
  /// Null for a value of another class.
  template <class T>
  const T* get_if() const {
    if (!is(T::kKind)) return nullptr;
    return T::kKind == Kind::Runtime ? dynamic_cast<const T*>(&as_rich()) : &as<T>();
  }

  // For data from elsewhere, in which anything may be missing or of another kind. That reads as undef or empty.
  Value get(std::string_view key) const;
  std::string string_or(std::string_view fallback = "") const;
  int64_t integer_or(int64_t fallback = 0) const { return is_integer() ? payload_.integer : fallback; }
  Array array_or_empty() const;
  Hash hash_or_empty() const;

  /// Ruby's `eql?`: case counts, and 1 differs from 1.0. Puppet's `==` is in compare.h.
  bool operator==(const Value& other) const;
  bool operator==(std::string_view text) const { return is_string() && as_string() == text; }
  size_t hash_code() const;

  /// The same for all copies of one string, container or rich value; null for the rest.
  const Cell* identity() const { return kind_ >= Kind::String ? payload_.cell : nullptr; }
  /// Marks every container in this value as one that `overwrite` must not touch.
  void freeze() const;
  bool frozen() const;
  /// A copy that shares no container with this value, and is not frozen.
  Value fresh_copy() const;
  /// Exchanges the contents of two unfrozen containers of one kind, in view of all their holders. Keep `other` alive
  /// afterwards: a caller further up may still be walking the old contents. A twin in Ruby counts no longer.
  void overwrite(const Value& other) const;

 private:
  union Payload {
    int64_t integer;
    double floating;
    const Cell* cell;
  };

  Value(Kind kind, Payload payload) : kind_(kind), payload_(payload) {}
  Value(Kind kind, const Cell* cell) : kind_(kind), payload_{.cell = cell} { cell->retain(); }

  Kind kind_ = Kind::Undef;
  Payload payload_{.integer = 0};
};
static_assert(sizeof(Value) == 16);

/// Puppet's Hash: any value is a key, and entries keep the order in which their keys first came.
class Hash {
 public:
  struct Entry {
    Value key;
    Value value;
  };

  Hash() = default;
  /// With strings for keys, as in `Value::hash({{"name", name}, {"port", Value::integer(80)}})`.
  Hash(std::initializer_list<std::pair<std::string_view, Value>> fields);

  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  const Entry* begin() const { return entries_.data(); }
  const Entry* end() const { return entries_.data() + entries_.size(); }
  const Entry& entry(size_t position) const { return entries_[position]; }
  void reserve(size_t count) { entries_.reserve(count); }
  Array keys() const;
  Array values() const;

  /// Null if the key is absent. The pointer lasts until the hash changes.
  const Value* find(const Value& key) const;
  const Value* find(std::string_view key) const;
  /// Undef if the key is absent.
  Value get(const Value& key) const;
  Value get(std::string_view key) const;
  bool contains(const Value& key) const { return find(key) != nullptr; }
  bool contains(std::string_view key) const { return find(key) != nullptr; }

  /// Adds an entry, or changes the value of one where it stands.
  Hash& set(Value key, Value value);
  Hash& set(std::string_view key, Value value) { return set(Value::string(key), std::move(value)); }
  /// Takes time in proportion to the size: to drop many keys, build a new hash.
  bool erase(const Value& key);
  bool erase(std::string_view key) { return erase(Value::string(key)); }

 private:
  template <class Key>
  const Entry* locate(const Key& key) const;
  void index_entry(size_t position);
  void rebuild_index();

  std::vector<Entry> entries_;
  std::vector<uint32_t> slots_;  ///< Open addressing: a position plus one, or 0. Empty while the hash is small.
};

/// A String that Ruby made in its binary encoding, as decoding base 64 and `crypt` do. It is a String like any other
/// to a manifest, but goes back to Ruby in that encoding, and is a Binary in rich data.
Value byte_string(std::string_view bytes);
bool is_byte_string(const Value& value);

/// Appends `value` to `out`, or if it is an array its elements, at any depth.
void flatten_into(Array& out, const Value& value);
Array flatten(std::span<const Value> values);
inline Array flatten(const Value& value) { return flatten({&value, 1}); }

namespace detail {

/// The bytes and a NUL follow the cell in the same allocation.
struct StringCell final : Cell {
  mutable bool is_byte_string = false;  ///< First, so that it lies in the padding of Cell.
  size_t size = 0;
  mutable size_t hash_code = 0;

  static void* operator new(size_t bytes) { return ::operator new(bytes); }
  static void operator delete(void* memory) { ::operator delete(memory); }
};
static_assert(sizeof(StringCell) == sizeof(Cell) + 2 * sizeof(size_t));

template <class Contents>
struct ContainerCell final : Cell {
  explicit ContainerCell(Contents initial) : contents(std::move(initial)) {}
  mutable bool frozen = false;
  mutable bool twinned = false;
  mutable Contents contents;
};

void refresh_twinned(const Value& container);

}  // namespace detail

inline bool Value::as_boolean() const {
  assert(is_boolean());
  return payload_.integer != 0;
}

inline int64_t Value::as_integer() const {
  assert(is_integer());
  return payload_.integer;
}

inline double Value::as_number() const {
  assert(is_number());
  return is_float() ? payload_.floating : static_cast<double>(payload_.integer);
}

inline std::string_view Value::as_string() const {
  assert(is_string());
  const auto* cell = static_cast<const detail::StringCell*>(payload_.cell);
  return {reinterpret_cast<const char*>(cell + 1), cell->size};
}

inline const Array& Value::as_array() const {
  assert(is_array());
  const auto* cell = static_cast<const detail::ContainerCell<Array>*>(payload_.cell);
  if (cell->twinned) [[unlikely]] {
    detail::refresh_twinned(*this);
  }
  return cell->contents;
}

inline const Hash& Value::as_hash() const {
  assert(is_hash());
  const auto* cell = static_cast<const detail::ContainerCell<Hash>*>(payload_.cell);
  if (cell->twinned) [[unlikely]] {
    detail::refresh_twinned(*this);
  }
  return cell->contents;
}

inline const Rich& Value::as_rich() const {
  assert(is_rich());
  return *static_cast<const Rich*>(payload_.cell);
}

}  // namespace bunraku
