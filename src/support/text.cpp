#include "support/text.h"

#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>

namespace bunraku {
namespace {

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

/// Edits between two names; swapping neighbours counts as one, being the commonest slip.
/// It stops counting past `limit`.
size_t edit_distance(std::string_view a, std::string_view b, size_t limit) {
  // Names of one module share their start.
  const size_t shared = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(shared);
  b.remove_prefix(shared);
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
    if (std::ranges::min(row) > limit) return limit + 1;
  }
  return row[b.size()];
}

/// The length of the well-formed character at `offset`, or 0.
size_t read_character(std::string_view text, size_t offset, unsigned& code_point) {
  rapidjson::MemoryStream stream(text.data() + offset, text.size() - offset);
  return rapidjson::UTF8<>::Decode(stream, &code_point) ? stream.Tell() : 0;
}

}  // namespace

std::string ascii_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = to_lower(c);
  return result;
}

std::string ascii_upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = to_upper(c);
  return result;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) { return to_lower(x) == to_lower(y); });
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view without_prefix(std::string_view text, std::string_view prefix) {
  return text.starts_with(prefix) ? text.substr(prefix.size()) : text;
}

std::string_view without_suffix(std::string_view text, std::string_view suffix) {
  return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> fields;
  if (text.empty()) return fields;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    fields.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  fields.push_back(text);
  return fields;
}

std::vector<std::string> comma_list(std::string_view text, std::string_view separator) {
  std::vector<std::string> items;
  for (const std::string_view item : split(text, separator)) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string counted(size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string some_names(const std::vector<std::string>& names, size_t most) {
  if (names.size() <= most) return join(names, ", ");
  return join({names.data(), names.data() + most}, ", ") + " and " + std::to_string(names.size() - most) + " more";
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = 0; (at = text.find(from)) != std::string_view::npos; text.remove_prefix(at + from.size())) {
    result.append(text.substr(0, at)).append(to);
  }
  return result.append(text);
}

bool is_qualified_name(std::string_view name, bool (*may_start)(char)) {
  return !name.empty() && std::ranges::all_of(split(name, "::"), [&](std::string_view segment) {
    return !segment.empty() && may_start(segment[0]) && std::ranges::all_of(segment, is_word);
  });
}

std::string capitalize_segments(std::string_view name) {
  std::string result = ascii_lower(name);
  for (size_t i = 0; i < result.size(); ++i) {
    if (i == 0 || (i >= 2 && result[i - 1] == ':' && result[i - 2] == ':')) result[i] = to_upper(result[i]);
  }
  return result;
}

std::optional<std::string> nearest_name(std::string_view given, const std::vector<std::string>& candidates) {
  constexpr size_t kLongestName = 200;
  if (given.size() > kLongestName) return std::nullopt;
  const std::string wanted = ascii_lower(given);
  std::optional<std::string> best;
  size_t best_distance = std::clamp<size_t>(given.size() / 3, 1, 3) + 1;
  for (const std::string& candidate : candidates) {
    if (candidate == given || candidate.size() > kLongestName) continue;
    if (candidate.size() > given.size() + best_distance || given.size() > candidate.size() + best_distance) continue;
    const size_t distance = edit_distance(wanted, ascii_lower(candidate), best_distance);
    if (distance < best_distance || (best && distance == best_distance && candidate < *best)) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

namespace utf8 {

size_t count(std::string_view text) { return text.size() - std::count_if(text.begin(), text.end(), is_continuation); }

size_t offset_of(std::string_view text, size_t index) {
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (!is_continuation(text[offset]) && index-- == 0) return offset;
  }
  return text.size();
}

size_t start_of(std::string_view text, size_t offset) {
  while (offset > 0 && offset < text.size() && is_continuation(text[offset])) --offset;
  return offset;
}

char32_t decode(std::string_view text, size_t& offset) {
  unsigned code_point = 0;
  const size_t length = read_character(text, offset, code_point);
  offset += std::max<size_t>(length, 1);
  return length > 0 ? code_point : U'\uFFFD';
}

void append(std::string& out, char32_t code_point) {
  struct Sink {
    using Ch [[maybe_unused]] = char;
    std::string* text;
    void Put(char byte) const { text->push_back(byte); }  // NOLINT(readability-identifier-naming): RapidJSON's name
  } sink{&out};
  rapidjson::UTF8<>::Encode(sink, code_point);
}

std::optional<size_t> find_invalid(std::string_view text) {
  unsigned code_point = 0;
  size_t offset = 0;
  // Nearly all text is ASCII, which is passed over eight bytes at a time.
  for (uint64_t bytes = 0; offset + sizeof bytes <= text.size(); offset += sizeof bytes) {
    std::memcpy(&bytes, text.data() + offset, sizeof bytes);
    if ((bytes & 0x8080808080808080) != 0) break;
  }
  while (offset < text.size()) {
    const size_t length = (text[offset] & 0x80) == 0 ? 1 : read_character(text, offset, code_point);
    if (length == 0) return offset;
    offset += length;
  }
  return std::nullopt;
}

std::string scrub(std::string_view text) {
  std::string valid;
  while (const auto bad = find_invalid(text)) {
    valid.append(text, 0, *bad).append("\uFFFD");
    text.remove_prefix(*bad + 1);
  }
  return valid.append(text);
}

}  // namespace utf8
}  // namespace bunraku
