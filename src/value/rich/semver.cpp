#include "value/semver.h"

#include <algorithm>

#include "support/error.h"
#include "support/number_text.h"
#include "support/text.h"

namespace bunraku {
namespace {

bool has_leading_zero(std::string_view text) { return is_numeral(text) && text.size() > 1 && text[0] == '0'; }

/// Removes `mark` and what follows it from `text`, and gives the latter.
std::optional<std::string> cut_qualifier(std::string_view& text, char mark) {
  const size_t start = text.find(mark);
  if (start == std::string_view::npos) return std::nullopt;
  std::string qualifier(text.substr(start + 1));
  text = text.substr(0, start);
  return qualifier;
}

bool is_qualifier(const std::optional<std::string>& text, bool allows_leading_zeros) {
  if (!text) return true;
  const auto is_identifier = [&](std::string_view part) {
    return !part.empty() && (allows_leading_zeros || !has_leading_zero(part)) &&
           std::ranges::all_of(part, [](char c) { return is_alpha(c) || is_digit(c) || c == '-'; });
  };
  const auto parts = split(*text, ".");
  return !parts.empty() && std::ranges::all_of(parts, is_identifier);
}

/// Numbers come before words, and a longer numeral is a larger number.
bool identifier_precedes(std::string_view a, std::string_view b) {
  if (is_numeral(a) != is_numeral(b)) return is_numeral(a);
  return is_numeral(a) && a.size() != b.size() ? a.size() < b.size() : a < b;
}

bool version_precedes(const SemanticVersion& a, const SemanticVersion& b) {
  if (a.major != b.major) return a.major < b.major;
  if (a.minor != b.minor) return a.minor < b.minor;
  if (a.patch != b.patch) return a.patch < b.patch;
  if (!a.prerelease || !b.prerelease) return a.prerelease.has_value();
  return std::ranges::lexicographical_compare(split(*a.prerelease, "."), split(*b.prerelease, "."),
                                              identifier_precedes);
}

}  // namespace

std::optional<SemanticVersion> SemanticVersion::parse(std::string_view text) {
  // The output of a command often ends in a newline, and Puppet lets one pass.
  if (text.ends_with('\n')) text.remove_suffix(1);
  SemanticVersion version;
  version.build = cut_qualifier(text, '+');
  version.prerelease = cut_qualifier(text, '-');
  const auto fields = split(text, ".");
  if (fields.size() != 3 || !is_qualifier(version.prerelease, false) || !is_qualifier(version.build, true))
    return std::nullopt;
  int64_t* const numbers[] = {&version.major, &version.minor, &version.patch};
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::optional<int64_t> number = ruby_integer(fields[i], 10);
    if (!number || !is_numeral(fields[i]) || has_leading_zero(fields[i])) return std::nullopt;
    *numbers[i] = *number;
  }
  return version;
}

int SemanticVersion::compare(const SemanticVersion& other) const {
  return static_cast<int>(version_precedes(other, *this)) - static_cast<int>(version_precedes(*this, other));
}

std::string SemanticVersion::to_string() const {
  return fmt::format("{}.{}.{}{}{}", major, minor, patch, prerelease ? "-" + *prerelease : "",
                     build ? "+" + *build : "");
}

Value SemVer::parse(std::string_view text) {
  std::optional<SemanticVersion> version = SemanticVersion::parse(text);
  if (!version) {
    throw Error("semver-text", "'{}' is not a SemVer", text)
        .note("it needs three numbers without leading zeros, as in 1.2.0 or 1.2.0-rc.1+b5");
  }
  return Value::make<SemVer>(std::move(*version));
}

}  // namespace bunraku
