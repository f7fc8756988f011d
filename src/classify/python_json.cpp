#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "classify/python_output.h"
#include "classify/python_scalars.h"
#include "classify/python_text.h"
#include "support/digest.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku {
namespace {

class PythonJsonWriter {
 public:
  explicit PythonJsonWriter(bool pretty) : pretty_(pretty) {}

  std::string write_document(const Value& value) {
    write(value, 0);
    return std::move(out_);
  }

 private:
  static std::string bare_text(const Value& value) {
    if (value.is_boolean()) return value.as_boolean() ? "true" : "false";
    if (value.is_float() && std::isnan(value.as_number())) return "NaN";
    if (value.is_float() && std::isinf(value.as_number())) return value.as_number() > 0 ? "Infinity" : "-Infinity";
    const PythonScalar* scalar = PythonScalar::from(value);
    if (scalar != nullptr && scalar->sort() == PythonScalar::Sort::Bytes) return base64_encode(scalar->text());
    return value.is_undef() ? "null" : python_str(value);
  }

  void write(const Value& value, size_t depth) {
    if (value.is_string()) {
      write_string(value.as_string());
    } else if (value.is_array()) {
      write_container('[', value.as_array(), ']', depth, [&](const Value& item) { write(item, depth + 1); });
    } else if (value.is_hash()) {
      write_container('{', value.as_hash(), '}', depth, [&](const Hash::Entry& entry) { write_entry(entry, depth); });
    } else if (const LazyValue* lazy = LazyValue::from(value)) {
      write(lazy->make(), depth);
    } else if (const PythonScalar* scalar = PythonScalar::from(value);
               value.is_rich() && (scalar == nullptr || scalar->sort() != PythonScalar::Sort::LongInteger)) {
      write_string(bare_text(value));
    } else {
      out_ += bare_text(value);
    }
  }

  void write_entry(const Hash::Entry& entry, size_t depth) {
    if (entry.key.is_string()) {
      write_string(entry.key.as_string());
    } else {
      write_string(bare_text(entry.key));
    }
    out_ += pretty_ ? ": " : ":";
    write(entry.value, depth + 1);
  }

  template <class Container, class Write>
  void write_container(char open, const Container& members, char close, size_t depth, Write write_member) {
    check_stack();
    out_ += open;
    bool first = true;
    for (const auto& member : members) {
      if (!std::exchange(first, false)) out_ += ',';
      start_line(depth + 1);
      write_member(member);
    }
    if (!first) start_line(depth);
    out_ += close;
  }

  void start_line(size_t depth) {
    if (pretty_) (out_ += '\n').append(2 * depth, ' ');
  }

  void write_string(std::string_view text) {
    out_ += '"';
    while (!text.empty()) {
      const auto is_special = [](char c) {
        return c == '"' || c == '\\' || static_cast<signed char>(c) < ' ' || c == 0x7F;
      };
      size_t at = std::ranges::find_if(text, is_special) - text.begin();
      out_ += text.substr(0, at);
      if (at < text.size()) write_escape(utf8::decode(text, at));
      text.remove_prefix(at);
    }
    out_ += '"';
  }

  void write_escape(uint32_t code) {
    constexpr std::string_view kEscaped = "\"\\\n\r\t\b\f";
    if (const size_t known = code < 0x80 ? kEscaped.find(static_cast<char>(code)) : std::string_view::npos;
        known != std::string_view::npos) {
      out_ += {'\\', "\"\\nrtbf"[known]};
    } else if (code > 0xFFFF) {
      out_ += fmt::format("\\u{:04x}\\u{:04x}", 0xD800 + ((code - 0x10000) >> 10), 0xDC00 + (code & 0x3FF));
    } else {
      out_ += fmt::format("\\u{:04x}", code);
    }
  }

  bool pretty_;
  std::string out_;
};

}  // namespace

std::string to_python_json(const Value& value, bool pretty) { return PythonJsonWriter(pretty).write_document(value); }

}  // namespace bunraku
