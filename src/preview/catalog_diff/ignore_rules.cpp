#include "preview/catalog_diff/ignore_rules.h"

#include <algorithm>

#include "support/error.h"
#include "support/glob.h"
#include "support/packing.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/saved_text.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

/// A title may hold brackets and backslashes of its own, so one that is written out in full always matches.
bool rule_part_matches(std::string_view pattern, std::string_view text, bool ignore_case) {
  return pattern.empty() || pattern == text ||
         glob_matches(pattern, text, {.dot_match = true, .braces = true, .ignore_case = ignore_case});
}

}  // namespace

void IgnoreRules::add(std::string_view text) {
  const auto match =
      Regex::get(R"re(\A(@@)?([\w:*?{},]+)(?:\[(?:'(.+)'|"(.+)"|(.+))\])?(?:\.([\w*?{},]+))?\z)re").search(text);
  if (!match) {
    throw Error("bad-ignore-rule", "'{}' is not an ignore rule", text)
        .note("write TYPE[TITLE].ATTRIBUTE, as in File[/etc/motd].content, File[/tmp/*], Notify or *.owner");
  }
  const auto part = [&](size_t group) { return std::string(match->group(group).value_or("")); };
  rules_.push_back({part(1) + part(2), part(3) + part(4) + part(5), part(6)});
}

void IgnoreRules::add_file(const std::string& path) {
  const std::string text = read_file_of_lines(path);
  int number = 0;
  for (const std::string_view line : split(text, "\n")) {
    ++number;
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    try {
      add(trim(line));
    } catch (Error& error) {
      throw error.at(location_at_line(path, number));
    }
  }
}

std::string IgnoreRules::to_bytes() const {
  return join(strings_of(rules_, [](const Rule& rule) { return packed(rule.type, rule.title, rule.attribute); }), "");
}

bool IgnoreRules::ignores(std::string_view reference, std::string_view attribute) const {
  const std::string_view type = reference.substr(0, reference.find('['));
  const std::string_view title = reference.substr(type.size() + 1, reference.size() - type.size() - 2);
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return (rule.attribute.empty() || !attribute.empty()) && rule_part_matches(rule.attribute, attribute, false) &&
           rule_part_matches(rule.type, type, true) && rule_part_matches(rule.title, title, type == "Class");
  });
}

}  // namespace bunraku::preview
