#include "catalog/attribute.h"

#include <algorithm>

namespace bunraku {
namespace {

/// Removes the first word of `words` and returns it. Unlike `split`, it allocates nothing.
std::string_view take_word(Words& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

std::string_view spelling_of(std::string_view entry) { return entry.substr(0, entry.find('=')); }

}  // namespace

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

}  // namespace bunraku
