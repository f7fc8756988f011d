#include "store/query/jsonb.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "store/query/formats.h"
#include "store/query/patterns.h"
#include "store/rows.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/stack_guard.h"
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

/// Takes a string, a number or a word off the start of `json`.
std::string_view take_json_scalar(std::string_view& json) {
  size_t end = 1;
  if (json.starts_with('"')) {
    while (end < json.size() && json[end] != '"') end += json[end] == '\\' ? 2 : 1;
    ++end;
  } else {
    while (end < json.size() && json[end] != ',' && json[end] != ']' && json[end] != '}') ++end;
  }
  end = std::min(end, json.size());
  return std::exchange(json, json.substr(end)).substr(0, end);
}

/// Calls `read` for each member of the array or object at the start of `json`, with its key in quotes if it has one.
/// `read` takes the value off `json`.
template <class Read>
void take_json_members(std::string_view& json, const Read& read) {
  check_stack();
  const auto skip_mark = [&] { json.remove_prefix(std::min(json.find_first_not_of(' ', 1), json.size())); };
  const bool object = json.starts_with('{');
  skip_mark();
  while (!json.empty() && json[0] != ']' && json[0] != '}') {
    const std::string_view key = object ? take_json_scalar(json) : "";
    if (object) skip_mark();
    read(key);
    if (json.starts_with(',')) skip_mark();
  }
  skip_mark();
}

bool starts_container(std::string_view json) { return json.starts_with('{') || json.starts_with('['); }

/// Where an object's member lies in the output.
struct WrittenMember {
  std::string_view key;
  size_t start = 0;
  size_t size = 0;
};

bool has_earlier_key(const WrittenMember& first, const WrittenMember& second) {
  if (!contains(first.key, '\\') && !contains(second.key, '\\')) {
    return std::pair(first.key.size(), first.key) < std::pair(second.key.size(), second.key);
  }
  const std::string a = parse_json(first.key).string_or();
  const std::string b = parse_json(second.key).string_or();
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

void put_in_jsonb_order(std::string& out, std::span<WrittenMember> members) {
  if (std::ranges::is_sorted(members, has_earlier_key)) return;
  const size_t start = members[0].start;
  const std::string written = out.substr(start);
  std::ranges::sort(members, has_earlier_key);
  out.resize(start);
  for (const WrittenMember& member : members) out.append(written, member.start - start, member.size).push_back(',');
  out.pop_back();
}

/// `open` has the members so far of each object that has yet to end.
void copy_jsonb(std::string& out, std::string_view& json, std::vector<WrittenMember>& open) {
  if (!starts_container(json)) {
    out += take_json_scalar(json);
    return;
  }
  const bool object = json.starts_with('{');
  const size_t earlier = open.size();
  const size_t inside = (out += json[0]).size();
  take_json_members(json, [&](std::string_view key) {
    if (out.size() > inside) out += ',';
    const size_t start = out.size();
    if (object) out.append(key).push_back(':');
    copy_jsonb(out, json, open);
    if (object) open.push_back({key, start, out.size() - start});
  });
  put_in_jsonb_order(out, std::span(open).subspan(earlier));
  open.resize(earlier);
  out += object ? '}' : ']';
}

/// `path` is the text of an array, without its end.
void append_leaves(std::string& out, std::string& path, std::string_view& json) {
  const size_t size = path.size();
  if (starts_container(json)) {
    size_t position = 0;
    take_json_members(json, [&](std::string_view key) {
      path.append(",").append(key.empty() ? std::to_string(position++) : std::string(key));
      append_leaves(out, path, json);
      path.resize(size);
    });
    return;
  }
  if (out.size() > 1) out += ',';
  append_json_string(out, path += ']');
  append_json_string(out += ':', take_json_scalar(json));
}

/// (json, name): an object for `json_each`, with the text of each leaf under the text of its path.
Value sqlite_leaves(const Array& arguments) {
  std::string out = "{";
  std::string path = "[" + to_json(arguments[1]);
  std::string_view json = arguments[0].as_string();
  append_leaves(out, path, json);
  return Value::string(out += '}');
}

Value sqlite_type(const Array& arguments) {
  switch (arguments[0].as_string().at(0)) {
    case '"': return Value::string("string");
    case '[': return Value::string("array");
    case '{': return Value::string("object");
    case 'n': return Value::string("null");
    case 't':
    case 'f': return Value::string("boolean");
    default: return Value::string("number");
  }
}

Value sqlite_format_time(const Array& arguments) {
  return Value::string_or_undef(formatted_time(column_time(arguments[0]), arguments[1].as_string()));
}

Value sqlite_format_number(const Array& arguments) {
  const Value& number = arguments[0];
  return Value::string(
      formatted_number(number.is_integer() ? static_cast<long double>(number.as_integer()) : number.as_number(),
                       arguments[1].as_string()));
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
    {"pql_member", sqlite_member},
    {"pql_key", sqlite_key},
    {"pql_text", sqlite_text},
    {"pql_is_number", sqlite_is_number},
    {"pql_number", sqlite_number},
    {"pql_contains", sqlite_contains},
    {"pql_matches", sqlite_matches},
    {"pql_leaves", sqlite_leaves},
    {"pql_type", sqlite_type},
    {"pql_format_time", sqlite_format_time},
    {"pql_format_number", sqlite_format_number},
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

void append_jsonb(std::string& out, std::string_view text) {
  std::vector<WrittenMember> open;
  copy_jsonb(out, text, open);
}

std::span<const SqlFunction> jsonb_functions() { return kJsonbFunctions; }

}  // namespace bunraku::pql
