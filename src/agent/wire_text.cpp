#include "agent/wire_text.h"

#include <cmath>

#include "support/error.h"
#include "support/function_ref.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku::remote {
namespace {

Value with_texts_changed(const Value& value, FunctionRef<std::string(std::string_view)> change) {
  check_stack();
  if (value.is_array()) {
    Array items;
    for (const Value& item : value.as_array()) items.push_back(with_texts_changed(item, change));
    return Value::array(std::move(items));
  }
  if (value.is_hash()) {
    Hash entries;
    for (const auto& [key, item] : value.as_hash()) {
      entries.set(with_texts_changed(key, change), with_texts_changed(item, change));
    }
    return Value::hash(std::move(entries));
  }
  const bool textual = value.is_string() || value.is_rich() || (value.is_float() && !std::isfinite(value.as_number()));
  return textual ? Value::string(change(ruby_to_s(value))) : value;
}

/// PSON's strings are bytes, so each is read as the character of its number and then turned back.
Value parse_pson(std::string_view text, std::string_view origin, const JsonOptions& options) {
  std::string widened;
  for (const char byte : text) utf8::append(widened, static_cast<unsigned char>(byte));
  return with_texts_changed(parse_json(widened, origin, options), [](std::string_view wide) {
    std::string bytes;
    for (size_t offset = 0; offset < wide.size();) bytes += static_cast<char>(utf8::decode(wide, offset));
    return bytes;
  });
}

}  // namespace

Value parse_server_text(std::string_view text, std::string_view origin) {
  constexpr JsonOptions kOptions{.max_nesting = 1000};
  try {
    return parse_json(text, origin, kOptions);
  } catch (const Error&) {
    if (!utf8::find_invalid(text)) throw;
    return parse_pson(text, origin, kOptions);
  }
}

std::string json_for_server(const Value& value) {
  try {
    return to_json(value);
  } catch (const Error&) {
    return to_json(with_texts_changed(value, [](std::string_view text) {
      std::string valid;
      for (size_t offset = 0; offset < text.size();) utf8::append(valid, utf8::decode(text, offset));
      return valid;
    }));
  }
}

std::string text_field(const Value& data, std::string_view key) {
  const Value* field = data.is_hash() ? data.as_hash().find(key) : nullptr;
  return field != nullptr && field->is_string() ? std::string(field->as_string()) : "";
}

}  // namespace bunraku::remote
