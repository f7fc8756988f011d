#include "value/display.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "support/stack_guard.h"
#include "support/text.h"
#include "support/unicode.h"
#include "value/regexp.h"
#include "value/semver.h"
#include "value/type.h"

namespace bunraku {
namespace {

void append_inspected(std::string& out, const Value& value) {
  switch (value.kind()) {
    case Kind::Undef: out += "nil"; break;
    case Kind::Default: out += ":default"; break;
    case Kind::String: out += ruby_quote(value.as_string()); break;
    case Kind::Array:
    case Kind::Hash: append_container(out, value, "=>", append_inspected); break;
    case Kind::Regexp: out += value.as<Regexp>().literal(); break;
    case Kind::Sensitive: out += "#<Sensitive [value redacted]>"; break;
    case Kind::SemVerRange: out += value.as<SemVerRange>().normalized(); break;
    default: append_display(out, value);
  }
}

/// The letter that follows a backslash to write `c`, or NUL.
char escape_letter(char c, char next) {
  if (c == '"' || c == '\\' || (c == '#' && (next == '{' || next == '$' || next == '@'))) return c;
  if (c >= '\a' && c <= '\r') return "abtnvfr"[c - '\a'];
  return c == '\x1b' ? 'e' : '\0';
}

}  // namespace

void append_container(std::string& out, const Value& container, std::string_view arrow,
                      void (*write)(std::string&, const Value&)) {
  check_stack();
  std::string_view separator;
  if (container.is_array()) {
    out += '[';
    for (const Value& element : container.as_array()) {
      out += std::exchange(separator, ", ");
      write(out, element);
    }
    out += ']';
    return;
  }
  out += '{';
  for (const auto& [key, value] : container.as_hash()) {
    out += std::exchange(separator, ", ");
    write(out, key);
    out += arrow;
    write(out, value);
  }
  out += '}';
}

std::string display(const Value& value) {
  std::string text;
  append_display(text, value);
  return text;
}

void append_display(std::string& out, const Value& value) {
  switch (value.kind()) {
    case Kind::Undef: break;
    case Kind::Default: out += "default"; break;
    case Kind::Boolean: out += value.as_boolean() ? "true" : "false"; break;
    case Kind::Integer: out += std::to_string(value.as_integer()); break;
    case Kind::Float: out += format_float(value.as_number()); break;
    case Kind::String: out += value.as_string(); break;
    case Kind::Array:
    case Kind::Hash: append_container(out, value, " => ", append_display); break;
    case Kind::Regexp: {
      const auto& regexp = value.as<Regexp>();
      out += regexp.has_options() ? "/" + regexp.to_string() + "/" : regexp.literal();
      break;
    }
    default: out += value.as_rich().to_string();
  }
}

std::string ruby_to_s(const Value& value) {
  if (value.is_container()) return ruby_inspect(value);
  return value.is_rich() ? value.as_rich().to_string() : display(value);
}

std::string ruby_inspect(const Value& value) {
  std::string text;
  append_inspected(text, value);
  return text;
}

std::string ruby_quote(std::string_view text) {
  std::string quoted = "\"";
  for (size_t offset = 0; offset < text.size();) {
    const size_t start = offset;
    const auto c = static_cast<uint32_t>(utf8::decode(text, offset));
    if (const char letter = escape_letter(text[start], offset < text.size() ? text[offset] : '\0')) {
      quoted += {'\\', letter};
    } else if (c >= 0x80 && offset - start == 1) {
      quoted += fmt::format("\\x{:02X}", static_cast<unsigned char>(text[start]));
    } else if (unicode::is_printable(c)) {
      quoted += text.substr(start, offset - start);
    } else {
      quoted += c > 0xFFFF ? fmt::format("\\u{{{:X}}}", c) : fmt::format("\\u{:04X}", c);
    }
  }
  return quoted + '"';
}

std::string format_float(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  const double size = std::fabs(number);
  const bool plain = size == 0 || (size >= 1e-4 && size < 1e15) || (size >= 1e15 && size != std::floor(size));
  const auto style = plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 32> buffer{};
  std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number, style).ptr);
  if (!contains(text, ".")) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string type_label(const Value& value) { return std::string(type_name_of(value)); }

std::string with_article(std::string_view type_name) {
  const bool vowel = type_name.find_first_of("AEIO") == 0 || type_name.starts_with("Un");
  return std::string(vowel ? "an " : "a ").append(type_name);
}

}  // namespace bunraku
