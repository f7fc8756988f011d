#pragma once

#include <string>
#include <string_view>

#include "value/value.h"

namespace bunraku {

// For JSON and YAML from elsewhere, in which anything may be missing or of another type. That reads as empty.

inline Value field_of(const Value& object, std::string_view key) {
  return object.is_hash() ? object.as_hash().get(key) : Value();
}

inline std::string text_of(const Value& object, std::string_view key) {
  const Value value = field_of(object, key);
  return value.is_string() ? std::string(value.as_string()) : "";
}

inline Array items_of(const Value& object, std::string_view key) {
  const Value value = field_of(object, key);
  return value.is_array() ? value.as_array() : Array();
}

}  // namespace bunraku
