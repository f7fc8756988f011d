#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/error.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku {
namespace {

/// Whether a byte needs an escape or is beyond ASCII.
bool needs_care(char c) { return static_cast<signed char>(c) < ' ' || c == '"' || c == '\\'; }

/// The same for any of eight bytes at once. Subtracting sets the top bit of a byte that was smaller.
bool needs_care(uint64_t bytes) {
  constexpr uint64_t kEach = 0x0101010101010101;
  const uint64_t below = (bytes - kEach * ' ') | ((bytes ^ kEach * '"') - kEach) | ((bytes ^ kEach * '\\') - kEach);
  return ((bytes | below) & kEach * 0x80) != 0;
}

size_t count_plain_bytes(std::string_view text) {
  size_t count = 0;
  for (uint64_t bytes = 0; count < text.size() && sizeof bytes <= text.size();) {
    const size_t start = std::min(count, text.size() - sizeof bytes);  // The last word overlaps the one before.
    std::memcpy(&bytes, text.data() + start, sizeof bytes);
    if (needs_care(bytes)) break;
    count = start + sizeof bytes;
  }
  while (count < text.size() && !needs_care(text[count])) ++count;
  return count;
}

void append_json_escape(std::string& out, char c) {
  constexpr std::string_view kEscaped = "\n\"\\\t\r\b\f";
  constexpr std::string_view kLetters = "n\"\\trbf";
  out += '\\';
  if (const size_t index = kEscaped.find(c); index != std::string_view::npos) {
    out += kLetters[index];
  } else {
    out += fmt::format("u{:04x}", static_cast<int>(c));
  }
}

/// Written by hand because Ruby's escapes, floats and layout are part of what users compare.
class JsonWriter {
 public:
  JsonWriter(std::string& out, bool pretty) : out_(out), pretty_(pretty) {}

  void write(const Value& value) {
    switch (value.kind()) {
      case Kind::Undef: out_ += "null"; break;
      case Kind::Boolean: out_ += value.as_boolean() ? "true" : "false"; break;
      case Kind::Integer: out_ += std::to_string(value.as_integer()); break;
      case Kind::Float: write_float(value.as_number()); break;
      case Kind::Array: write_array(value.as_array()); break;
      case Kind::Hash: write_hash(value.as_hash()); break;
      default: write_as_string(value);
    }
  }

 private:
  void write_float(double number) {
    if (!std::isfinite(number)) throw Error("json-unwritable", "JSON cannot hold the number {}", format_float(number));
    out_ += format_float(number);
  }

  void write_as_string(const Value& value) {
    if (value.is_string()) {
      append_json_string(out_, value.as_string());
    } else {
      append_json_string(out_, ruby_to_s(value));
    }
  }

  void write_array(const Array& items) {
    open('[');
    for (const Value& item : items) {
      start_member(&item == items.data());
      write(item);
    }
    close(']', items.empty());
  }

  void write_hash(const Hash& entries) {
    open('{');
    for (const Hash::Entry& entry : entries) {
      start_member(&entry == entries.begin());
      write_as_string(entry.key);
      out_ += pretty_ ? ": " : ":";
      write(entry.value);
    }
    close('}', entries.empty());
  }

  void open(char bracket) {
    check_stack();
    out_ += bracket;
    ++depth_;
  }

  void start_member(bool first) {
    if (!first) out_ += ',';
    break_line();
  }

  void close(char bracket, bool empty) {
    --depth_;
    // Ruby leaves a blank line in an empty array, though not in an empty hash.
    if (pretty_ && empty && bracket == ']') out_ += '\n';
    break_line();
    out_ += bracket;
  }

  void break_line() {
    if (pretty_) out_.append("\n").append(2 * depth_, ' ');
  }

  std::string& out_;
  bool pretty_;
  size_t depth_ = 0;
};

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  for (bool known_valid = false;; text.remove_prefix(1)) {
    const size_t plain = count_plain_bytes(text);
    out.append(text, 0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;
    if ((text.front() & 0x80) == 0) {
      append_json_escape(out, text.front());
    } else if (std::exchange(known_valid, true) || !utf8::find_invalid(text)) {
      out += text.front();
    } else {
      throw Error("json-unwritable", "JSON cannot hold a string that is not valid UTF-8");
    }
  }
  out += '"';
}

void append_json(std::string& out, const Value& value) { JsonWriter(out, false).write(value); }

std::string to_json(const Value& value) {
  std::string out;
  append_json(out, value);
  return out;
}

std::string to_lossy_json(const Value& value) {
  try {
    return to_json(value);
  } catch (const Error&) {
    return to_json(map_leaves(value, [](const Value& leaf) {
      const bool as_string =
          leaf.is_string() || leaf.is_rich() || (leaf.is_float() && !std::isfinite(leaf.as_number()));
      return as_string ? Value::string(utf8::scrub(ruby_to_s(leaf))) : leaf;
    }));
  }
}

std::string to_pretty_json(const Value& value) {
  std::string out;
  JsonWriter(out, true).write(value);
  return out;
}

}  // namespace bunraku
