#include "value/yaml_lines.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

constexpr size_t kYamlLineWidth = 80;
constexpr size_t kLongestSimpleKey = 128;
/// An entry that is refused is tried again in parts, so this bounds the work that is lost.
constexpr int kDeepestLines = 4;

enum YamlByteKind : uint8_t { kYamlSpace = 1, kYamlNeedsCare = 2 };

constexpr std::array<uint8_t, 256> kYamlByteKinds = [] {
  std::array<uint8_t, 256> kinds{};
  for (size_t byte = 0; byte < kinds.size(); ++byte) kinds[byte] = byte < ' ' || byte > '~' ? kYamlNeedsCare : 0;
  for (const char byte : {'"', '\'', '\\', '#', '<'}) kinds[byte] = kYamlNeedsCare;
  kinds[' '] = kYamlSpace;
  return kinds;
}();

}  // namespace

std::optional<std::string_view> YamlLines::entry(const Value& key, const Value& value, size_t indent) {
  lines_.clear();
  return add_entry(key, value, indent, 0) ? std::optional<std::string_view>(lines_) : std::nullopt;
}

bool YamlLines::is_simple_key(const Value& key) {
  lines_.clear();
  line_start_ = 0;
  return add_key(key);
}

bool YamlLines::add_entry(const Value& key, const Value& value, size_t indent, int depth) {
  start_line(indent);
  if (depth > kDeepestLines || !add_key(key)) return false;
  lines_ += ':';
  if (value.is_hash() && !value.as_hash().empty()) {
    return std::ranges::all_of(value.as_hash(), [&](const Hash::Entry& inner) {
      return add_entry(inner.key, inner.value, indent + 2, depth + 1);
    });
  }
  if (!value.is_array() || value.as_array().empty()) return add_inline(value);
  return std::ranges::all_of(value.as_array(), [&](const Value& item) {
    start_line(indent);
    lines_ += '-';
    return add_inline(item);
  });
}

bool YamlLines::add_key(const Value& key) {
  return key.is_string() && key.as_string().size() <= kLongestSimpleKey && add_string(key.as_string());
}

bool YamlLines::add_inline(const Value& value) {
  if (value.is_undef()) return true;
  lines_ += ' ';
  switch (value.kind()) {
    case Kind::String: return add_string(value.as_string());
    case Kind::Boolean: lines_ += value.as_boolean() ? "true" : "false"; return true;
    case Kind::Integer: lines_ += ruby_to_s(value); return true;
    case Kind::Float: lines_ += format_float(value.as_number()); return std::isfinite(value.as_number());
    case Kind::Array: lines_ += "[]"; return value.as_array().empty();
    case Kind::Hash: lines_ += "{}"; return value.as_hash().empty();
    default: return false;
  }
}

bool YamlLines::add_string(std::string_view text) {
  unsigned kinds = 0;
  for (const unsigned char byte : text) kinds |= kYamlByteKinds[byte];
  if ((kinds & kYamlNeedsCare) != 0) return false;
  const bool spaced = (kinds & kYamlSpace) != 0;
  if (spaced && lines_.size() - line_start_ + text.size() >= kYamlLineWidth) return false;

  const YamlEmitter::Style style = style_of_(text);
  if (style == YamlEmitter::Style::Plain) {
    lines_ += text;
    return !text.empty() && is_word(text.front()) && text.back() != ':' &&
           (!spaced || (text.back() != ' ' && !contains(text, ": ")));
  }
  const char quote = style == YamlEmitter::Style::SingleQuoted ? '\'' : '"';
  lines_ += quote;
  lines_ += text;
  lines_ += quote;
  return style != YamlEmitter::Style::Literal;
}

void YamlLines::start_line(size_t indent) {
  lines_ += '\n';
  line_start_ = lines_.size();
  lines_.append(indent, ' ');
}

}  // namespace bunraku
