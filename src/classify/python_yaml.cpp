#include <algorithm>
#include <cmath>

#include "classify/python_output.h"
#include "classify/python_scalars.h"
#include "classify/python_text.h"
#include "support/digest.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/yaml_emitter.h"

namespace bunraku {
namespace {

struct SortedEntry {
  std::string_view text;
  const Hash::Entry* entry;
};

bool sorts_as_number(const Hash::Entry& entry) {
  return entry.key.is_boolean() || (entry.key.is_number() && !std::isnan(entry.key.as_number()));
}

double sorting_number(const Value& key) { return key.is_number() ? key.as_number() : key.as_boolean() ? 1 : 0; }

/// Python sorts strings among strings and numbers among numbers. A map with any other mix keeps its order.
std::vector<SortedEntry> entries_as_python_sorts(const Hash& hash) {
  std::vector<SortedEntry> entries;
  entries.reserve(hash.size());
  bool all_strings = true;
  for (const Hash::Entry& entry : hash) {
    all_strings = all_strings && entry.key.is_string();
    entries.push_back({all_strings ? entry.key.as_string() : "", &entry});
  }
  if (all_strings) {
    std::sort(entries.begin(), entries.end(),
              [](const SortedEntry& a, const SortedEntry& b) { return a.text < b.text; });
  } else if (std::ranges::all_of(hash, sorts_as_number)) {
    std::sort(entries.begin(), entries.end(), [](const SortedEntry& a, const SortedEntry& b) {
      return sorting_number(a.entry->key) < sorting_number(b.entry->key);
    });
  }
  return entries;
}

/// A null, a boolean or a number.
std::string plain_python_yaml(const Value& value) {
  if (value.is_boolean()) return value.as_boolean() ? "true" : "false";
  if (value.is_integer()) return std::to_string(value.as_integer());
  if (!value.is_float()) return "null";
  if (std::isnan(value.as_number())) return ".nan";
  if (std::isinf(value.as_number())) return value.as_number() > 0 ? ".inf" : "-.inf";
  const std::string text = python_repr(value);
  return contains(text, ".") ? text : replace_all(text, "e", ".0e");
}

/// Writes anything, through libyaml.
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
      case Kind::String: write_string(value.as_string()); break;
      case Kind::Array: write_list(value.as_array()); break;
      case Kind::Hash: write_map(value.as_hash()); break;
      default:
        if (value.is_rich()) {
          write_rich(value);
        } else {
          write_plain(plain_python_yaml(value));
        }
    }
  }

  void write_plain(std::string_view text) { emitter_.scalar({.text = text, .plain_implicit = true}); }

  void write_string(std::string_view text) {
    emitter_.scalar({.text = text, .plain_implicit = python_reads_as_string(text), .quoted_implicit = true});
  }

  void write_rich(const Value& value) {
    const PythonScalar* scalar = PythonScalar::from(value);
    if (const LazyValue* lazy = LazyValue::from(value)) {
      write(lazy->make());
    } else if (scalar == nullptr) {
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
    for (const SortedEntry& sorted : entries_as_python_sorts(hash)) {
      write(sorted.entry->key);
      write(sorted.entry->value);
    }
    emitter_.end_mapping();
  }

  bool flow_;
  YamlEmitter emitter_{{.unicode = false, .start_marker = false}};
};

/// Writes the same in block style, several times as fast. It knows only scalars that need no escape and no folding,
/// and leaves each entry of a map that has another to libyaml.
class QuickYamlWriter {
 public:
  std::string write_document(const Hash& hash) {
    write_map(hash, 0);
    return std::move(out_);
  }

 private:
  static constexpr size_t kWidth = 80;
  static constexpr size_t kLongestKey = 100;

  // Each of these starts where its first line is to go on, and ends its last line.
  void write_map(const Hash& hash, size_t indent) {
    check_stack();
    bool first = true;
    for (const SortedEntry& sorted : entries_as_python_sorts(hash)) {
      if (!std::exchange(first, false)) out_.append(indent, ' ');
      const LazyValue* lazy = LazyValue::from(sorted.entry->value);
      write_entry(sorted.entry->key, lazy != nullptr ? lazy->make() : sorted.entry->value, indent);
    }
  }

  void write_entry(const Value& key, const Value& value, size_t indent) {
    const size_t start = out_.size();
    const bool simple_key = key.is_string() && !key.as_string().empty() && key.as_string().size() <= kLongestKey;
    if (simple_key && try_string(key.as_string(), indent) && try_value(value, indent, indent + out_.size() - start))
      return;
    out_.resize(start);
    // Inside maps that indent it as far, libyaml folds it just as it would in its place.
    Value wrapped = Value::hash(Hash().set(key, value));
    for (size_t depth = 0; depth < indent / 2; ++depth) wrapped = Value::hash({{"k", wrapped}});
    const std::string text = PythonYamlWriter(true).write_document(wrapped);
    size_t at = 0;
    for (size_t depth = 0; depth < indent / 2; ++depth) at = text.find('\n', at) + 1;
    out_.append(text, at + indent);
  }

  /// What follows a key that ends in `column`.
  bool try_value(const Value& value, size_t indent, size_t column) {
    if (value.is_hash() && !value.as_hash().empty()) {
      out_.append(":\n").append(indent + 2, ' ');
      write_map(value.as_hash(), indent + 2);
      return true;
    }
    if (value.is_array() && !value.as_array().empty()) {
      out_.append(":\n").append(indent, ' ');
      return try_list(value.as_array(), indent);
    }
    out_ += ": ";
    return try_leaf(value, column + 2);
  }

  bool try_list(const Array& items, size_t indent) {
    check_stack();
    for (const Value& item : items) {
      if (&item != items.data()) out_.append(indent, ' ');
      out_ += "- ";
      if (item.is_hash() && !item.as_hash().empty()) {
        write_map(item.as_hash(), indent + 2);
      } else if (item.is_array() && !item.as_array().empty() ? !try_list(item.as_array(), indent + 2)
                                                             : !try_leaf(item, indent + 2)) {
        return false;
      }
    }
    return true;
  }

  bool try_leaf(const Value& value, size_t column) {
    if (value.is_rich() || (value.is_string() && !try_string(value.as_string(), column))) return false;
    if (!value.is_string()) out_ += value.is_hash() ? "{}" : value.is_array() ? "[]" : plain_python_yaml(value);
    out_ += '\n';
    return true;
  }

  bool try_string(std::string_view text, size_t column) {
    if (!text.empty() &&
        ((!is_word(text.front()) && text.front() != '/') || text.back() == ':' || text.back() == ' ')) {
      return false;
    }
    for (size_t at = 0; at < text.size(); ++at) {
      const char c = text[at];
      if (c > '#' && c <= '~' && c != '\'') continue;
      if (c != ' ' || text[at - 1] == ':' || column + at >= kWidth) return false;
    }
    if (python_reads_as_string(text)) {
      out_ += text;
    } else {
      out_.append("'").append(text).append("'");
    }
    return true;
  }

  std::string out_;
};

}  // namespace

std::string to_python_yaml(const Value& value, bool pretty) {
  if (pretty && value.is_hash() && !value.as_hash().empty()) return QuickYamlWriter().write_document(value.as_hash());
  return PythonYamlWriter(pretty).write_document(value);
}

}  // namespace bunraku
