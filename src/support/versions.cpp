#include "support/versions.h"

#include <algorithm>
#include <string>

#include "support/text.h"
#include "support/unicode.h"

namespace bunraku {
namespace {

/// In the order in which they sort; but a word and a number are compared as text.
enum class VersionPart { Dash, Dot, Number, Word };

VersionPart version_part_of(char c) {
  if (c == '-') return VersionPart::Dash;
  if (c == '.') return VersionPart::Dot;
  return is_digit(c) ? VersionPart::Number : VersionPart::Word;
}

std::string_view take_version_part(std::string_view& rest) {
  const VersionPart kind = version_part_of(rest[0]);
  size_t length = 1;
  while (kind >= VersionPart::Number && length < rest.size() && version_part_of(rest[length]) == kind) ++length;
  const std::string_view part = rest.substr(0, length);
  rest.remove_prefix(length);
  return part;
}

int text_order(std::string_view a, std::string_view b) { return std::clamp(a.compare(b), -1, 1); }

int compare_different_parts(std::string_view a, std::string_view b) {
  const VersionPart left = version_part_of(a[0]);
  const VersionPart right = version_part_of(b[0]);
  if (std::min(left, right) < VersionPart::Number) return left < right ? -1 : 1;
  // A leading zero makes digits compare as a fraction does: 1.010 comes before 1.9.
  const bool whole_numbers = left == VersionPart::Number && right == left && a[0] != '0' && b[0] != '0';
  if (whole_numbers && a.size() != b.size()) return a.size() < b.size() ? -1 : 1;
  return text_order(unicode::upcase(a), unicode::upcase(b));
}

/// Puppet drops every final zero and dot before the first dash, so that 1.10 becomes 1.1.
std::string without_trailing_zeroes(std::string_view version) {
  version = version.substr(0, version.find_last_not_of('-') + 1);
  const std::string_view head = version.substr(0, version.find('-'));
  return std::string(head.substr(0, head.find_last_not_of(".0") + 1)).append(version.substr(head.size()));
}

}  // namespace

int compare_versions(std::string_view a, std::string_view b, bool ignore_trailing_zeroes) {
  if (ignore_trailing_zeroes) return compare_versions(without_trailing_zeroes(a), without_trailing_zeroes(b));
  while (!a.empty() && !b.empty()) {
    const std::string_view left = take_version_part(a);
    const std::string_view right = take_version_part(b);
    if (left != right) return compare_different_parts(left, right);
  }
  return text_order(a, b);
}

}  // namespace bunraku
