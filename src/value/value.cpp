#include "value/value.h"

#include <algorithm>
#include <bit>
#include <new>

#include "support/ranges.h"
#include "support/stack_guard.h"
#include "value/nested.h"
#include "value/twinned.h"

namespace bunraku {
namespace {

using ArrayCell = detail::ContainerCell<Array>;
using HashCell = detail::ContainerCell<Hash>;

/// Below this many entries, looking at each is quicker than hashing.
constexpr size_t kSmallHash = 8;

size_t mix_bits(uint64_t bits) {
  bits *= 0x9E3779B97F4A7C15;
  return bits ^ (bits >> 32);
}

size_t code_of_key(std::string_view text) { return std::hash<std::string_view>()(text) | size_t{1} << 63; }
size_t code_of_key(const Value& value) { return value.hash_code(); }

bool same_entries(const Hash& a, const Hash& b) {
  return a.size() == b.size() && std::ranges::all_of(a, [&](const Hash::Entry& entry) {
           const Value* other = b.find(entry.key);
           return other != nullptr && *other == entry.value;
         });
}

}  // namespace

const TwinReader*& detail::twin_reader() {
  static const TwinReader* reader = nullptr;
  return reader;
}

void detail::refresh_twinned(const Value& container) { twin_reader()->refresh(container); }

void Cell::destroy() const {
  // A manifest can nest containers without limit, so those deep down wait for the outermost to free them.
  constexpr int kDeepest = 200;
  static int depth = 0;
  static std::vector<const Cell*>* waiting = nullptr;
  if (depth >= kDeepest) {
    if (waiting == nullptr) waiting = new std::vector<const Cell*>();
    waiting->push_back(this);
    return;
  }
  ++depth;
  delete this;
  while (depth == 1 && waiting != nullptr && !waiting->empty()) {
    const Cell* next = waiting->back();
    waiting->pop_back();
    delete next;
  }
  --depth;
}

Value Value::string(std::string_view text) {
  void* memory = ::operator new(sizeof(detail::StringCell) + text.size() + 1);
  auto* cell = ::new (memory) detail::StringCell;
  cell->size = text.size();
  *std::ranges::copy(text, static_cast<char*>(memory) + sizeof(detail::StringCell)).out = '\0';
  return {Kind::String, cell};
}

Value byte_string(std::string_view bytes) {
  Value value = Value::string(bytes);
  static_cast<const detail::StringCell*>(value.identity())->is_byte_string = true;
  return value;
}

bool is_byte_string(const Value& value) {
  return value.is_string() && static_cast<const detail::StringCell*>(value.identity())->is_byte_string;
}

Value Value::array(Array items) { return {Kind::Array, new ArrayCell(std::move(items))}; }
Value Value::array() { return array(Array()); }
Value Value::hash(Hash entries) { return {Kind::Hash, new HashCell(std::move(entries))}; }
Value Value::hash() { return hash(Hash()); }

Value Value::strings(const std::vector<std::string>& strings) { return array_from(strings, string); }

Value Value::get(std::string_view key) const { return is_hash() ? as_hash().get(key) : Value(); }
std::string Value::string_or(std::string_view fallback) const {
  return std::string(is_string() ? as_string() : fallback);
}
Array Value::array_or_empty() const { return is_array() ? as_array() : Array(); }
Hash Value::hash_or_empty() const { return is_hash() ? as_hash() : Hash(); }

bool Value::operator==(const Value& other) const {
  if (kind_ != other.kind_) return false;
  if (is_float()) return payload_.floating == other.payload_.floating;
  if (kind_ < Kind::String) return kind_ <= Kind::Default || payload_.integer == other.payload_.integer;
  if (payload_.cell == other.payload_.cell) return true;
  if (is_string()) return as_string() == other.as_string();
  check_stack();
  if (is_array()) return as_array() == other.as_array();
  if (is_hash()) return same_entries(as_hash(), other.as_hash());
  return as_rich().equals(other.as_rich());
}

size_t Value::hash_code() const {
  auto code = static_cast<size_t>(kind_);
  switch (kind_) {
    case Kind::Undef:
    case Kind::Default: return code;
    case Kind::Boolean:
    case Kind::Integer: return mix_bits(payload_.integer);
    case Kind::Float: return payload_.floating == 0 ? code : mix_bits(mix_bits(std::bit_cast<uint64_t>(as_number())));
    case Kind::String: {
      const auto* cell = static_cast<const detail::StringCell*>(payload_.cell);
      if (cell->hash_code == 0) cell->hash_code = code_of_key(as_string());
      return cell->hash_code;
    }
    case Kind::Array:
      check_stack();
      for (const Value& item : as_array()) code = mix_bits(code + item.hash_code());
      return code;
    case Kind::Hash:
      check_stack();
      // A sum, because order does not count in equality.
      for (const auto& [key, value] : as_hash()) code += mix_bits(mix_bits(key.hash_code()) + value.hash_code());
      return code;
    default: return as_rich().hash_code();
  }
}

void Value::freeze() const {
  if (frozen()) return;
  check_stack();
  if (is_twinned(*this)) detail::refresh_twinned(*this);
  clear_twinned(*this);
  if (is_array()) {
    static_cast<const ArrayCell*>(payload_.cell)->frozen = true;
    for (const Value& item : as_array()) item.freeze();
    return;
  }
  static_cast<const HashCell*>(payload_.cell)->frozen = true;
  for (const auto& [key, value] : as_hash()) {
    key.freeze();
    value.freeze();
  }
}

bool Value::frozen() const {
  if (is_array()) return static_cast<const ArrayCell*>(payload_.cell)->frozen;
  return !is_hash() || static_cast<const HashCell*>(payload_.cell)->frozen;
}

Value Value::fresh_copy() const {
  return map_leaves(*this, [](const Value& leaf) { return leaf; });
}

void Value::overwrite(const Value& other) const {
  assert(kind_ == other.kind_ && !frozen() && !other.frozen());
  clear_twinned(*this);
  if (is_array()) {
    static_cast<const ArrayCell*>(payload_.cell)
        ->contents.swap(static_cast<const ArrayCell*>(other.payload_.cell)->contents);
  } else {
    std::swap(static_cast<const HashCell*>(payload_.cell)->contents,
              static_cast<const HashCell*>(other.payload_.cell)->contents);
  }
}

Hash::Hash(std::initializer_list<std::pair<std::string_view, Value>> fields) {
  reserve(fields.size());
  for (const auto& [key, value] : fields) set(key, value);
}

template <class Key>
const Hash::Entry* Hash::locate(const Key& key) const {
  if (slots_.empty()) {
    for (const Entry& entry : entries_) {
      if (entry.key == key) return &entry;
    }
    return nullptr;
  }
  const size_t mask = slots_.size() - 1;
  for (size_t slot = code_of_key(key) & mask; slots_[slot] != 0; slot = (slot + 1) & mask) {
    if (const Entry& entry = entries_[slots_[slot] - 1]; entry.key == key) return &entry;
  }
  return nullptr;
}

const Value* Hash::find(const Value& key) const {
  const Entry* entry = locate(key);
  return entry != nullptr ? &entry->value : nullptr;
}

const Value* Hash::find(std::string_view key) const {
  const Entry* entry = locate(key);
  return entry != nullptr ? &entry->value : nullptr;
}

Value Hash::get(const Value& key) const {
  const Value* value = find(key);
  return value != nullptr ? *value : Value();
}

Value Hash::get(std::string_view key) const {
  const Value* value = find(key);
  return value != nullptr ? *value : Value();
}

Array Hash::keys() const { return vector_of<Value>(entries_, &Entry::key); }
Array Hash::values() const { return vector_of<Value>(entries_, &Entry::value); }

Hash& Hash::set(Value key, Value value) {
  if (const Entry* entry = locate(key)) {
    entries_[entry - begin()].value = std::move(value);
    return *this;
  }
  entries_.push_back({std::move(key), std::move(value)});
  if (entries_.size() * 2 > slots_.size()) {
    rebuild_index();
  } else {
    index_entry(entries_.size() - 1);
  }
  return *this;
}

bool Hash::erase(const Value& key) {
  const Entry* entry = locate(key);
  if (entry == nullptr) return false;
  entries_.erase(entries_.begin() + (entry - begin()));
  rebuild_index();
  return true;
}

void Hash::index_entry(size_t position) {
  const size_t mask = slots_.size() - 1;
  size_t slot = entries_[position].key.hash_code() & mask;
  while (slots_[slot] != 0) slot = (slot + 1) & mask;
  slots_[slot] = position + 1;
}

void Hash::rebuild_index() {
  slots_.clear();
  if (entries_.size() <= kSmallHash) return;
  slots_.resize(std::bit_ceil(entries_.size() * 3));
  for (size_t position = 0; position < entries_.size(); ++position) index_entry(position);
}

void flatten_into(Array& out, const Value& value) {
  if (!value.is_array()) {
    out.push_back(value);
    return;
  }
  check_stack();
  for (const Value& item : value.as_array()) flatten_into(out, item);
}

Array flatten(std::span<const Value> values) {
  Array items;
  for (const Value& value : values) flatten_into(items, value);
  return items;
}

}  // namespace bunraku
