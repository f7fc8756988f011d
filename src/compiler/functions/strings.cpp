// Letter case, trimming, formatting and quoting.
#include <algorithm>

#include "compiler/functions/helpers.h"
#include "support/text.h"
#include "support/unicode.h"
#include "value/display.h"
#include "value/iteration.h"
#include "value/nested.h"

namespace bunraku {
namespace {

using TextChange = std::string (*)(std::string_view);

/// Ruby counts NUL as space when it strips.
constexpr std::string_view kStrippedCharacters("\0\t\n\v\f\r ", 7);

std::string strip_left(std::string_view text) {
  return std::string(text.substr(std::min(text.find_first_not_of(kStrippedCharacters), text.size())));
}

std::string strip_right(std::string_view text) {
  return std::string(text.substr(0, text.find_last_not_of(kStrippedCharacters) + 1));
}

std::string strip_both(std::string_view text) { return strip_left(strip_right(text)); }

std::string without_line_end(std::string_view text) {
  return std::string(without_suffix(without_suffix(text, "\n"), "\r"));
}

std::string without_last_character(std::string_view text) {
  if (text.empty() || text.ends_with('\n')) return without_line_end(text);
  return std::string(text.substr(0, utf8::start_of(text, text.size() - 1)));
}

std::string in_camel_case(std::string_view text) {
  std::string result;
  for (const std::string_view word : split(text, "_")) result += unicode::capitalize(word);
  return result;
}

/// Changes a string, or each string of something iterable. Numbers are left alone.
template <TextChange Change>
Value change_each(Call& call) {
  const auto changed = [](const Value& value) {
    return value.is_string() ? derived_string(value, Change(value.as_string())) : value;
  };
  if (call.arg(0).is_string() || call.arg(0).is_number()) return changed(call.arg(0));
  if (call.arg(0).is(Kind::Type)) throw bad_argument(call, "expects a String, got a Type");
  Array items = elements_of(call.arg(0));
  std::ranges::transform(items, items.begin(), changed);
  return Value::array(std::move(items));
}

template <TextChange Change>
Value change_throughout(Call& call) {
  return map_leaves(call.arg(0), [&](const Value& leaf) {
    if (leaf.is_string()) return derived_string(leaf, Change(leaf.as_string()));
    if (leaf.is_number()) return leaf;
    throw bad_argument(call, "expects only strings and numbers, but found " + a_type_label(leaf));
  });
}

Value format_arguments(Call& call) {
  const Array values = legacy_arguments(call.arguments.subspan(1));
  try {
    return Value::string(ruby_sprintf(legacy_string(call, 0), values));
  } catch (Error& error) {
    throw error.prefix(call.name);
  }
}

std::string shell_word(std::string_view word) {
  const auto is_safe = [](char c) { return is_word(c) || contains("@%+=:,./-", c); };
  const auto is_special_in_quotes = [](char c) { return contains("!\"`$\\", c); };
  if (!word.empty() && std::ranges::all_of(word, is_safe)) return std::string(word);
  if (std::ranges::any_of(word, is_special_in_quotes) && !contains(word, "'")) return fmt::format("'{}'", word);
  std::string quoted = "\"";
  for (const char c : word) {
    if (is_special_in_quotes(c)) quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

Value quote_for_shell(Call& call) {
  std::vector<std::string> words;
  bool bytes = false;
  for (const Value& word : flatten(legacy_arguments(call.arguments))) {
    if (!word.is_string()) throw bad_argument(call, "expects only strings, but found " + a_type_label(word));
    const std::string& quoted = words.emplace_back(shell_word(word.as_string()));
    // Puppet adds backslashes byte by byte, which leaves Ruby with a binary string.
    bytes = bytes || (quoted.size() > word.as_string().size() + 2 && !unicode::is_ascii(quoted));
  }
  return bytes ? byte_string(join(words, " ")) : Value::string(join(words, " "));
}

constexpr std::string_view kStringOrStrings = "Variant[Numeric, String, Iterable[Variant[String, Numeric]]] $text";
constexpr std::string_view kNestedStrings = "Variant[Numeric, String, Array, Hash] $text";

constexpr Builtin kStringBuiltins[] = {
    {"upcase", kNestedStrings, change_throughout<unicode::upcase>, "In upper case, through arrays and hashes."},
    {"downcase", kNestedStrings, change_throughout<unicode::downcase>, "In lower case, through arrays and hashes."},
    {"capitalize", kStringOrStrings, change_each<unicode::capitalize>,
     "The first letter upper case, and the rest lower."},
    {"camelcase", kStringOrStrings, change_each<in_camel_case>, "Turns web_server into WebServer."},
    {"strip", kStringOrStrings, change_each<strip_both>, "Without space at either end."},
    {"lstrip", kStringOrStrings, change_each<strip_left>, "Without space at the start."},
    {"rstrip", kStringOrStrings, change_each<strip_right>, "Without space at the end."},
    {"chomp", kStringOrStrings, change_each<without_line_end>, "Without one final line ending."},
    {"chop", kStringOrStrings, change_each<without_last_character>, "Without the last character, or a final CRLF."},
    {"sprintf", "Any $format, Any *$values", format_arguments, "Formats values as Ruby's sprintf does."},
    {"shellquote", "Any *$words", quote_for_shell, "Quotes words for a Bourne shell, and joins them with spaces."},
};

}  // namespace

std::span<const Builtin> string_builtins() { return kStringBuiltins; }

}  // namespace bunraku
