#include "classify/python_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "classify/python_scalars.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "support/unicode.h"

namespace bunraku {
namespace {

/// Ruby prints spaces and format characters beyond ASCII as they are, and Python does not.
bool python_prints(char32_t c) {
  if (c < 0x7F) return c >= ' ';
  const bool invisible = c <= 0xA0 || c == 0xAD || (c >= 0x2000 && c <= 0x200F) || (c >= 0x2028 && c <= 0x202F) ||
                         (c >= 0x205F && c <= 0x206F) || c == 0x3000 || c == 0xFEFF;
  return !invisible && unicode::is_printable(c);
}

void append_python_quoted(std::string& out, std::string_view text, bool as_bytes) {
  const char quote = contains(text, "'") && !contains(text, "\"") ? '"' : '\'';
  out += quote;
  for (size_t at = 0; at < text.size();) {
    const char32_t c = as_bytes ? static_cast<unsigned char>(text[at++]) : utf8::decode(text, at);
    const auto code = static_cast<uint32_t>(c);
    if (c == static_cast<char32_t>(quote) || c == '\\') {
      out += {'\\', static_cast<char>(c)};
    } else if (c == '\n' || c == '\r' || c == '\t') {
      out += c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t";
    } else if (python_prints(c) && (!as_bytes || c < 0x7F)) {
      utf8::append(out, c);
    } else if (c <= 0xFF) {
      out += fmt::format("\\x{:02x}", code);
    } else {
      out += c <= 0xFFFF ? fmt::format("\\u{:04x}", code) : fmt::format("\\U{:08x}", code);
    }
  }
  out += quote;
}

std::string python_float_text(double number) {
  if (std::isnan(number)) return "nan";
  // fmt gives the shortest digits, and turns to an exponent at the same sizes as Python.
  std::string text = fmt::format("{}", number);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

void append_python_repr(std::string& out, const Value& value) {
  check_stack();
  std::string_view separator;
  switch (value.kind()) {
    case Kind::Undef:
    case Kind::Default: out += "None"; break;
    case Kind::Boolean: out += value.as_boolean() ? "True" : "False"; break;
    case Kind::Integer: out += std::to_string(value.as_integer()); break;
    case Kind::Float: out += python_float_text(value.as_number()); break;
    case Kind::String: append_python_quoted(out, value.as_string(), false); break;
    case Kind::Array:
      out += '[';
      for (const Value& item : value.as_array()) append_python_repr(out.append(std::exchange(separator, ", ")), item);
      out += ']';
      break;
    case Kind::Hash:
      out += '{';
      for (const auto& [key, item] : value.as_hash()) {
        append_python_repr(out.append(std::exchange(separator, ", ")), key);
        append_python_repr(out.append(": "), item);
      }
      out += '}';
      break;
    default:
      const PythonScalar* scalar = PythonScalar::from(value);
      out += scalar != nullptr ? scalar->repr() : value.as_rich().to_string();
  }
}

Value boolean_as_number(const Value& value) {
  return value.is_boolean() ? Value::integer(value.as_boolean() ? 1 : 0) : value;
}

}  // namespace

std::string python_str(const Value& value) {
  if (value.is_string()) return std::string(value.as_string());
  return value.is_rich() ? value.as_rich().to_string() : python_repr(value);
}

std::string python_repr(const Value& value) {
  std::string text;
  append_python_repr(text, value);
  return text;
}

std::vector<std::string> python_keys(const Hash& hash) {
  return strings_of(hash, [](const Hash::Entry& entry) { return python_str(entry.key); });
}

std::string python_bytes_repr(std::string_view bytes) {
  std::string text = "b";
  append_python_quoted(text, bytes, true);
  return text;
}

bool python_equal(const Value& left, const Value& right) {
  if (left.kind() != right.kind()) {
    const Value first = boolean_as_number(left);
    const Value second = boolean_as_number(right);
    return first.is_number() && second.is_number() && first.as_number() == second.as_number();
  }
  if (!left.is_array() && !left.is_hash()) return left == right;
  check_stack();
  if (left.is_array()) {
    const Array& items = left.as_array();
    return std::equal(items.begin(), items.end(), right.as_array().begin(), right.as_array().end(), python_equal);
  }
  const Hash& entries = left.as_hash();
  return entries.size() == right.as_hash().size() && std::ranges::all_of(entries, [&](const auto& entry) {
           const Value* other = right.as_hash().find(entry.key);
           return other != nullptr && python_equal(entry.value, *other);
         });
}

}  // namespace bunraku
