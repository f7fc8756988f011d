#include "hiera/map_strings.h"

#include "support/stack_guard.h"

namespace bunraku::hiera {

Value map_strings(const Value& value, FunctionRef<Value(const Value&)> change, HashKeys keys) {
  if (value.is_string()) return change(value);
  if (!value.is_array() && !value.is_hash()) return value;
  check_stack();
  if (value.is_array()) {
    Array items = value.as_array();
    for (Value& item : items) item = map_strings(item, change, keys);
    return Value::array(std::move(items));
  }
  Hash entries;
  entries.reserve(value.as_hash().size());
  for (const auto& [key, entry] : value.as_hash()) {
    Value new_key = keys == HashKeys::Changed ? map_strings(key, change, keys) : key;
    entries.set(std::move(new_key), map_strings(entry, change, keys));
  }
  return Value::hash(std::move(entries));
}

}  // namespace bunraku::hiera
