#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bunraku {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_alpha(char c) { return is_lower(c) || is_upper(c); }
constexpr bool is_word(char c) { return is_alpha(c) || is_digit(c) || c == '_'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) { return is_upper(c) ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr char to_upper(char c) { return is_lower(c) ? static_cast<char>(c - ('a' - 'A')) : c; }
/// 0 to 35 for a digit or a letter, and for any other character more than any base.
constexpr int digit_value(char c) { return is_digit(c) ? c - '0' : is_alpha(c) ? to_lower(c) - 'a' + 10 : 99; }
constexpr bool is_hex_digit(char c) { return digit_value(c) < 16; }

/// Whether `text` is not empty, and every character passes `test`.
template <std::predicate<char> Test>
bool consists_of(std::string_view text, const Test& test) {
  return !text.empty() && std::all_of(text.begin(), text.end(), test);
}
inline bool is_numeral(std::string_view text) { return consists_of(text, is_digit); }

std::string ascii_lower(std::string_view text);
std::string ascii_upper(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
inline bool contains(std::string_view text, char c) { return text.find(c) != std::string_view::npos; }
/// Whether `item` is one of `items`.
template <class Items, class Item>
  requires(!std::is_convertible_v<const Items&, std::string_view>)
bool contains(const Items& items, const Item& item) {
  return std::find(std::begin(items), std::end(items), item) != std::end(items);
}
std::string_view trim(std::string_view text);
/// `text` without that start or end, if it has it.
std::string_view without_prefix(std::string_view text, std::string_view prefix);
std::string_view without_suffix(std::string_view text, std::string_view suffix);

/// Every field, empty ones too; an empty string has none. The views point into `text`.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);
/// The items of a list such as "a, b,": trimmed, and without the empty ones.
std::vector<std::string> comma_list(std::string_view text, std::string_view separator = ",");
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// "1 node", "2 nodes".
std::string counted(size_t count, std::string_view noun);
/// "a, b, c and 4 more", if there are more than `most`.
std::string some_names(const std::vector<std::string>& names, size_t most = 3);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// "apache::VHOST" becomes "Apache::Vhost", the spelling of types and classes in references.
std::string capitalize_segments(std::string_view name);
/// Whether `name` is words joined by `::`, each with a first character that passes `may_start`.
bool is_qualified_name(std::string_view name, bool (*may_start)(char));

/// The candidate that `given` most likely misspells, if any is close.
std::optional<std::string> nearest_name(std::string_view given, const std::vector<std::string>& candidates);

namespace utf8 {

/// The number of characters.
size_t count(std::string_view text);
/// The byte offset of character `index`, or the size if there are fewer.
size_t offset_of(std::string_view text, size_t index);
/// The offset at which the character holding byte `offset` starts.
size_t start_of(std::string_view text, size_t offset);
/// Reads the character at `offset` and moves past it. A malformed byte reads as U+FFFD.
char32_t decode(std::string_view text, size_t& offset);
void append(std::string& out, char32_t code_point);
/// The offset of the first malformed byte, if there is one.
std::optional<size_t> find_invalid(std::string_view text);
/// `text` with U+FFFD for each malformed byte.
std::string scrub(std::string_view text);

}  // namespace utf8
}  // namespace bunraku
