#include "classify/python_output.h"

#include <algorithm>
#include <cmath>

#include "classify/python_scalars.h"
#include "classify/python_text.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/yaml_emitter.h"

namespace bunraku {
namespace {

/// Python sorts strings among strings and numbers among numbers. A map with any other mix keeps its order.
std::vector<const Hash::Entry*> entries_as_python_sorts(const Hash& hash) {
  std::vector<const Hash::Entry*> entries;
  entries.reserve(hash.size());
  for (const Hash::Entry& entry : hash) entries.push_back(&entry);
  const auto all = [&](auto test) {
    return std::all_of(hash.begin(), hash.end(), [&](const Hash::Entry& entry) { return test(entry.key); });
  };
  const auto sort_by = [&](auto rank) {
    std::sort(entries.begin(), entries.end(),
              [&](const auto* a, const auto* b) { return rank(a->key) < rank(b->key); });
  };
  if (all([](const Value& key) { return key.is_string(); })) {
    sort_by([](const Value& key) { return key.as_string(); });
  } else if (all([](const Value& key) {
               return key.is_boolean() || (key.is_number() && !std::isnan(key.as_number()));
             })) {
    sort_by([](const Value& key) { return key.is_boolean() ? (key.as_boolean() ? 1.0 : 0.0) : key.as_number(); });
  }
  return entries;
}

std::string python_yaml_float(const Value& value) {
  if (std::isnan(value.as_number())) return ".nan";
  if (std::isinf(value.as_number())) return value.as_number() > 0 ? ".inf" : "-.inf";
  const std::string text = python_repr(value);
  return contains(text, ".") ? text : replace_all(text, "e", ".0e");
}

class PythonYamlWriter {
 public:
  explicit PythonYamlWriter(bool pretty) : flow_(!pretty) {}

  std::string write_document(const Value& value) {
    write(value);
    return emitter_.finish();
  }

 private:
  void write(const Value& value) {
    switch (value.kind()) {
      case Kind::Undef:
      case Kind::Default: write_plain("null"); break;
      case Kind::Boolean: write_plain(value.as_boolean() ? "true" : "false"); break;
      case Kind::Integer: write_plain(python_repr(value)); break;
      case Kind::Float: write_plain(python_yaml_float(value)); break;
      case Kind::String: write_string(value.as_string()); break;
      case Kind::Array: write_list(value.as_array()); break;
      case Kind::Hash: write_map(value.as_hash()); break;
      default: write_rich(value);
    }
  }

  void write_plain(std::string_view text) { emitter_.scalar({.text = text, .plain_implicit = true}); }

  void write_string(std::string_view text) {
    emitter_.scalar({.text = text, .plain_implicit = python_reads_as_string(text), .quoted_implicit = true});
  }

  void write_rich(const Value& value) {
    const PythonScalar* scalar = PythonScalar::from(value);
    if (scalar == nullptr) {
      write_string(value.as_rich().to_string());
    } else if (scalar->sort() != PythonScalar::Sort::Bytes) {
      write_plain(scalar->text());
    } else {
      constexpr size_t kBytesPerLine = 57;
      std::string lines;
      for (size_t at = 0; at < scalar->text().size(); at += kBytesPerLine) {
        lines += base64_encode(std::string_view(scalar->text()).substr(at, kBytesPerLine)) + "\n";
      }
      emitter_.scalar({.text = lines, .tag = "tag:yaml.org,2002:binary", .style = YamlEmitter::Style::Literal});
    }
  }

  void write_list(const Array& items) {
    check_stack();
    emitter_.begin_sequence(nullptr, flow_);
    for (const Value& item : items) write(item);
    emitter_.end_sequence();
  }

  void write_map(const Hash& hash) {
    check_stack();
    emitter_.begin_mapping(nullptr, flow_);
    for (const Hash::Entry* entry : entries_as_python_sorts(hash)) {
      write(entry->key);
      write(entry->value);
    }
    emitter_.end_mapping();
  }

  bool flow_;
  YamlEmitter emitter_{{.unicode = false, .start_marker = false}};
};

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
    if (pretty_) out_.append(1, '\n').append(2 * depth, ' ');
  }

  void write_string(std::string_view text) {
    out_ += '"';
    while (!text.empty()) {
      const auto is_special = [](char c) {
        return c == '"' || c == '\\' || static_cast<signed char>(c) < ' ' || c == 0x7F;
      };
      size_t at = std::find_if(text.begin(), text.end(), is_special) - text.begin();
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

std::string to_python_yaml(const Value& value, bool pretty) { return PythonYamlWriter(pretty).write_document(value); }
std::string to_python_json(const Value& value, bool pretty) { return PythonJsonWriter(pretty).write_document(value); }

}  // namespace bunraku
