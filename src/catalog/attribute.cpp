#include "catalog/attribute.h"

#include <fmt/core.h>

#include "catalog/parameter_values.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

std::string_view spelling_of(std::string_view entry) { return entry.substr(0, entry.find('=')); }

}  // namespace

std::string_view take_word(Words& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

bool has_word(Words words, std::string_view word) {
  while (!words.empty()) {
    if (take_word(words) == word) return true;
  }
  return false;
}

std::optional<std::string_view> Attribute::word_for(std::string_view given) const {
  for (Words rest = words; !rest.empty();) {
    const std::string_view entry = take_word(rest);
    if (spelling_of(entry) == given) return entry == given ? entry : entry.substr(given.size() + 1);
  }
  return std::nullopt;
}

std::optional<std::string> Attribute::expected_instead_of(const Value& value) const {
  if (value.is_undef() || values == Values::Any) return std::nullopt;
  if (values == Values::Boolean) return boolean_in(value) ? std::nullopt : std::optional<std::string>("true or false");
  const std::optional<int64_t> number = integer_in(value);
  if (values == Values::Integer) {
    if (number && *number >= least) return std::nullopt;
    return fmt::format("a whole number from {} up", static_cast<int>(least));
  }
  const std::vector<std::string> given = strings_of(value);
  if ((number && values == Values::WordOrInteger) || given.empty() || word_for(given.front())) return std::nullopt;
  return "one of " + join(strings_of(split(words, " "), spelling_of), ", ");
}

}  // namespace bunraku
