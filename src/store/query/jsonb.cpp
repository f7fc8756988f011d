#include "store/query/jsonb.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "store/query/patterns.h"
#include "store/rows.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku::pql {
namespace {

// Recursion here follows values that `column_json` has read, and it limits their depth.

Value in_jsonb_order(const Value& value) {
  if (!value.is_container()) return value;
  if (value.is_array()) return array_from(value.as_array(), in_jsonb_order);
  std::vector<Hash::Entry> entries(value.as_hash().begin(), value.as_hash().end());
  std::ranges::sort(entries, {}, [](const Hash::Entry& entry) {
    return std::pair(entry.key.as_string().size(), entry.key.as_string());
  });
  Hash ordered;
  ordered.reserve(entries.size());
  for (const auto& [key, item] : entries) ordered.set(key, in_jsonb_order(item));
  return Value::hash(std::move(ordered));
}

void append_hex(std::string& key, uint64_t number, int digits) {
  for (int shift = 4 * (digits - 1); shift >= 0; shift -= 4) key += "0123456789abcdef"[(number >> shift) & 0xF];
}

void append_number_key(std::string& key, const Value& number) {
  constexpr uint64_t kSign = uint64_t{1} << 63;
  constexpr int kBias = 0x8000;
  const double nearest = number.as_number() + 0.0;  // The sum makes -0.0 the same as 0.0.
  const auto bits = std::bit_cast<uint64_t>(nearest);
  // A double drops the last bits of a large integer.
  const long double dropped = number.is_integer() ? static_cast<long double>(number.as_integer()) - nearest : 0;
  append_hex(key, (bits & kSign) != 0 ? ~bits : bits | kSign, 16);
  append_hex(key, kBias + static_cast<int>(dropped), 4);
}

void append_string_key(std::string& key, std::string_view text) {
  for (const char c : text) {
    if (c == '\1' || c == '\2') key += '\2';
    key += c;
  }
  key += '\1';
}

/// Null sorts first, then strings, numbers, booleans, arrays and objects. A container with fewer members comes first.
void append_key(std::string& key, const Value& value) {
  if (value.is_string()) {
    append_string_key(key += '2', value.as_string());
  } else if (value.is_number()) {
    append_number_key(key += '3', value);
  } else if (value.is_boolean()) {
    key += value.as_boolean() ? "41" : "40";
  } else if (value.is_array()) {
    append_hex(key += '5', value.as_array().size(), 8);
    for (const Value& item : value.as_array()) append_key(key, item);
  } else if (value.is_hash()) {
    append_hex(key += '6', value.as_hash().size(), 8);
    for (const auto& [name, item] : value.as_hash()) {
      append_string_key(key, name.as_string());
      append_key(key, item);
    }
  } else {
    key += '1';
  }
}

std::string key_of(const Value& value) {
  std::string key;
  append_key(key, value);
  return key;
}

/// With the spaces that PostgreSQL prints, since a regular expression sees them.
void append_printed(std::string& out, const Value& value) {
  if (!value.is_container()) {
    append_json(out, value);
    return;
  }
  out += value.is_array() ? '[' : '{';
  std::string_view separator;
  if (value.is_array()) {
    for (const Value& item : value.as_array()) append_printed(out += std::exchange(separator, ", "), item);
  } else {
    for (const auto& [name, item] : value.as_hash()) {
      append_json(out += std::exchange(separator, ", "), name);
      append_printed(out += ": ", item);
    }
  }
  out += value.is_array() ? ']' : '}';
}

/// `part` comes from a query, and so has no objects in it.
bool jsonb_contains(const Value& whole, const Value& part) {
  if (!part.is_array()) return part.is_number() ? whole.is_number() && key_of(whole) == key_of(part) : whole == part;
  return whole.is_array() && std::ranges::all_of(part.as_array(), [&](const Value& wanted) {
           return std::ranges::any_of(whole.as_array(),
                                      [&](const Value& item) { return jsonb_contains(item, wanted); });
         });
}

/// The first value in `json`, which is as `storable_json` writes it.
std::string_view first_json_value(std::string_view json) {
  size_t depth = 0;
  size_t at = 0;
  for (; at < json.size(); ++at) {
    const char c = json[at];
    if (c == '"') {
      for (++at; at < json.size() && json[at] != '"'; ++at) at += json[at] == '\\' ? 1 : 0;
    } else if (c == '[' || c == '{') {
      ++depth;
    } else if (c == ']' || c == '}' || c == ',' || c == ':') {
      if (depth == 0) break;
      depth -= c == ']' || c == '}' ? 1 : 0;
    }
  }
  return json.substr(0, at);
}

/// Empty if there is none. If `loosely`, a key of digits is also a position. This runs for every node or resource, and
/// so it skips through the text without building values.
std::string_view member_of(std::string_view json, const Value& step, bool loosely) {
  const bool object = json.starts_with('{');
  // PostgreSQL keeps a scalar as an array of one, and `-> 0` shows that.
  if (!object && !json.starts_with('[')) return step == Value::integer(0) ? json : "";
  if (object ? !step.is_string() : !step.is_integer() && !loosely) return "";
  const auto next = [&] {
    json.remove_prefix(std::min<size_t>(json.size(), 1));
    const std::string_view value = first_json_value(json);
    json.remove_prefix(value.size());
    return value;
  };
  const std::string key = object ? to_json(step) : "";
  int64_t position = step.is_integer() ? step.as_integer()
                     : object          ? -1
                                       : ruby_integer(step.as_string(), 10).value_or(-1);
  while (json.size() > 1) {
    const bool wanted = object ? next() == key : position-- == 0;
    if (const std::string_view value = next(); wanted) return value;
  }
  return "";
}

/// (json, loosely, step...)
Value sqlite_member(const Array& arguments) {
  std::string_view reached = arguments[0].as_string();
  for (size_t i = 2; i < arguments.size(); ++i)
    reached = member_of(reached, arguments[i], arguments[1] == Value::integer(1));
  return Value::string_or_undef(reached);
}

/// A string that sorts, and is equal to another, as the jsonb would.
Value sqlite_key(const Array& arguments) {
  // An empty array at the top sorts before everything.
  return Value::string(arguments[0] == "[]" ? "0" : key_of(read_jsonb(arguments[0].as_string())));
}

Value sqlite_text(const Array& arguments) {
  Value value = read_jsonb(arguments[0].as_string());
  if (value.is_string() || value.is_undef()) return value;
  std::string text;
  append_printed(text, value);
  return Value::string(text);
}

Value sqlite_is_number(const Array& arguments) {
  const std::string_view json = arguments[0].as_string();
  return Value::boolean(json.starts_with('-') || is_digit(json[0]));
}

Value sqlite_number(const Array& arguments) {
  Value value = column_json(arguments[0]);
  if (value.is_number()) return value;
  if (!value.is_string() || !Regex::get(R"(\A-?[0-9]+(\.[0-9]+)?\z)").matches(value.as_string())) return {};
  const std::optional<int64_t> whole = ruby_integer(value.as_string(), 10);
  return whole ? Value::integer(*whole) : Value::floating(leading_float(value.as_string()));
}

Value sqlite_contains(const Array& arguments) {
  // A string has one spelling, so most rows are ruled out without being parsed.
  const std::string_view first = first_json_value(arguments[1].as_string().substr(1));
  if (first.starts_with('"') && !contains(arguments[0].as_string(), first)) return Value::boolean(false);
  return Value::boolean(jsonb_contains(column_json(arguments[0]), column_json(arguments[1])));
}

Value sqlite_matches(const Array& arguments) {
  return Value::boolean(compiled_pattern(arguments[1].as_string()).matches(arguments[0].as_string()));
}

constexpr SqlFunction kJsonbFunctions[] = {
    {"pql_member", sqlite_member},       {"pql_key", sqlite_key},       {"pql_text", sqlite_text},
    {"pql_is_number", sqlite_is_number}, {"pql_number", sqlite_number}, {"pql_contains", sqlite_contains},
    {"pql_matches", sqlite_matches},
};

}  // namespace

Value read_jsonb(std::string_view text) {
  // Most columns are plain strings or integers, for which starting the parser would be most of the work.
  if (text.size() > 1 && text.starts_with('"') && !contains(text, "\\")) {
    return Value::string(text.substr(1, text.size() - 2));
  }
  if (const std::optional<int64_t> number = plain_integer(text)) return Value::integer(*number);
  return in_jsonb_order(column_json(Value::string(text)));
}

std::span<const SqlFunction> jsonb_functions() { return kJsonbFunctions; }

}  // namespace bunraku::pql
