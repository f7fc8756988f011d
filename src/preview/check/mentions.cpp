// The names that a Survey has come upon.

#include <algorithm>

#include "hiera/key.h"
#include "preview/check/survey.h"
#include "support/glob.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

bool is_name_character(char c) { return is_word(c) || c == ':' || c == '-' || c == '.'; }

}  // namespace

void Survey::mention(std::string_view text) {
  constexpr size_t kLongestName = 200;
  // Of a path, only the file's name.
  text = text.substr(text.rfind('/') + 1);
  if (text.empty() || text.size() > kLongestName || !std::ranges::all_of(text, is_name_character)) return;
  mentions.insert(canonical_name(text));
  if (const size_t dot = text.find('.'); dot != std::string_view::npos)
    mentions.insert(canonical_name(text.substr(0, dot)));
}

bool Survey::is_mentioned(std::string_view name) const {
  const std::string lower = canonical_name(name);
  return mentions.contains(lower) ||
         std::ranges::any_of(mention_globs, [&](const std::string& glob) { return glob_matches(glob, lower); });
}

void Survey::name_key(std::string_view key) {
  named_keys.emplace(key);
  succeeds([&] { named_keys.emplace(hiera::Key(key).root().as_string()); });
}

void Survey::skim(std::string_view text, bool only_quoted) {
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::find_if_not(text.begin() + begin, text.end(), is_name_character) - text.begin();
    // A word that ends in a colon is a key of YAML, which does not read itself.
    if (end == begin || text[end - 1] == ':') continue;
    if (!only_quoted || (begin > 0 && contains("'\"", text.substr(begin - 1, 1))))
      mention(text.substr(begin, end - begin));
  }
  skim_string(text);
}

void Survey::skim_string(std::string_view text) {
  mention(text);
  if (!contains(text, "%{")) return;
  Regex::get(R"(%\{\s*(?:lookup|hiera|alias)\(\s*[\\'"]+(.+?)[\\'"]+\s*\))")
      .each_match(utf8::scrub(text), [&](const Match& match) { name_key(*match.group(1)); });
}

}  // namespace bunraku::preview
