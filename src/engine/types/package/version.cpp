#include "engine/types/package/version.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "support/versions.h"

namespace bunraku::engine {
namespace {

/// Removes and returns the leading characters for which `belongs` holds.
template <class Predicate>
std::string_view take_run(std::string_view& text, Predicate belongs) {
  const std::string_view run = text.substr(0, std::find_if_not(text.begin(), text.end(), belongs) - text.begin());
  text.remove_prefix(run.size());
  return run;
}

/// By value, however many digits there are. No digits is zero.
int compare_digits(std::string_view a, std::string_view b) {
  take_run(a, [](char c) { return c == '0'; });
  take_run(b, [](char c) { return c == '0'; });
  if (a.size() != b.size()) return a.size() < b.size() ? -1 : 1;
  return a.compare(b);
}

/// [epoch:]version[-release]
struct VersionParts {
  std::string_view epoch;
  std::string_view version;
  std::string_view release;

  explicit VersionParts(std::string_view text) {
    if (const size_t colon = text.find(':'); colon != std::string_view::npos) {
      epoch = text.substr(0, colon);
      text.remove_prefix(colon + 1);
    }
    const size_t dash = text.rfind('-');
    version = text.substr(0, dash);
    if (dash != std::string_view::npos) release = text.substr(dash + 1);
  }
};

/// Debian Policy 5.6.12: a tilde sorts before the end of the text, and letters before other characters.
int debian_weight(std::string_view text, size_t position) {
  if (position >= text.size()) return 0;
  const char c = text[position];
  if (c == '~') return -1;
  return is_alpha(c) ? c : c + 256;
}

int compare_debian_part(std::string_view a, std::string_view b) {
  const auto is_other = [](char c) { return !is_digit(c); };
  while (!a.empty() || !b.empty()) {
    const std::string_view left = take_run(a, is_other);
    const std::string_view right = take_run(b, is_other);
    for (size_t i = 0; i < std::max(left.size(), right.size()); ++i) {
      if (const int order = debian_weight(left, i) - debian_weight(right, i)) return order;
    }
    if (const int order = compare_digits(take_run(a, is_digit), take_run(b, is_digit))) return order;
  }
  return 0;
}

/// What an RPM version goes on with, in rising order.
enum class RpmToken : uint8_t { Tilde, End, Caret, Letters, Digits };

RpmToken next_rpm_token(std::string_view& text) {
  take_run(text, [](char c) { return !is_alpha(c) && !is_digit(c) && c != '~' && c != '^'; });
  if (text.empty()) return RpmToken::End;
  if (is_digit(text.front())) return RpmToken::Digits;
  if (is_alpha(text.front())) return RpmToken::Letters;
  const bool tilde = text.front() == '~';
  text.remove_prefix(1);
  return tilde ? RpmToken::Tilde : RpmToken::Caret;
}

int compare_rpm_part(std::string_view a, std::string_view b) {
  while (true) {
    const RpmToken token = next_rpm_token(a);
    if (const RpmToken other = next_rpm_token(b); token != other) return token < other ? -1 : 1;
    if (token == RpmToken::End) return 0;
    int order = 0;
    if (token == RpmToken::Digits) order = compare_digits(take_run(a, is_digit), take_run(b, is_digit));
    if (token == RpmToken::Letters) order = take_run(a, is_alpha).compare(take_run(b, is_alpha));
    if (order != 0) return order;
  }
}

int compare_debian(const VersionParts& a, const VersionParts& b) {
  if (const int order = compare_digits(a.epoch, b.epoch)) return order;
  if (const int order = compare_debian_part(a.version, b.version)) return order;
  return compare_debian_part(a.release, b.release);
}

int compare_rpm(const VersionParts& a, const VersionParts& b) {
  if (const int order = compare_digits(a.epoch, b.epoch)) return order;
  if (const int order = compare_rpm_part(a.version, b.version)) return order;
  return compare_rpm_part(without_rpm_architecture(a.release), without_rpm_architecture(b.release));
}

bool matches_rpm(VersionParts wanted, const VersionParts& other) {
  if (wanted.epoch.empty()) wanted.epoch = other.epoch;
  if (wanted.release.empty()) wanted.release = other.release;
  return compare_rpm(wanted, other) == 0;
}

bool has_wildcard(std::string_view version) { return version.find_first_of("*?[") != std::string_view::npos; }

/// Like an exact version, a pattern may leave out the epoch and the release.
bool matches_rpm_pattern(std::string_view wanted, const VersionParts& other) {
  const std::string pattern(without_rpm_architecture(wanted));
  std::string version(other.version);
  if (contains(pattern, ":")) version = fmt::format("{}:{}", other.epoch.empty() ? "0" : other.epoch, version);
  return fnmatch(pattern.c_str(), version.c_str(), 0) == 0 ||
         fnmatch(pattern.c_str(), fmt::format("{}-{}", version, other.release).c_str(), 0) == 0;
}

/// The next run of digits or of letters in a gem's version; empty at its end.
std::string_view next_gem_segment(std::string_view& text) {
  take_run(text, [](char c) { return !is_alpha(c) && !is_digit(c); });
  return !text.empty() && is_alpha(text.front()) ? take_run(text, is_alpha) : take_run(text, is_digit);
}

/// A word marks a prerelease, and so sorts before any number.
int compare_gem(std::string_view a, std::string_view b) {
  while (!a.empty() || !b.empty()) {
    const std::string_view left = next_gem_segment(a);
    const std::string_view right = next_gem_segment(b);
    const bool left_is_word = !left.empty() && is_alpha(left.front());
    const bool right_is_word = !right.empty() && is_alpha(right.front());
    if (left_is_word != right_is_word) return left_is_word ? -1 : 1;
    if (const int order = left_is_word ? left.compare(right) : compare_digits(left, right)) return order;
  }
  return 0;
}

/// The parts of a PEP 440 version in the order in which they count, each written so that it sorts as a gem's does.
std::optional<std::vector<std::string>> pip_sort_key(std::string_view version) {
  const auto match = Regex::get(R"(\Av?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(a|b|c|r(?=c)|p(?=re))[a-z]*[-_.]?(\d*))?)"
                                R"((-\d+|[-_.]?(?:post|rev|r)[-_.]?\d*)?([-_.]?dev[-_.]?\d*)?(?:\+(.+))?\z)",
                                Regex::kIgnoreCase)
                         .search(version);
  if (!match) return std::nullopt;
  const auto part = [&](size_t group) { return ascii_lower(match->group(group).value_or("")); };
  const auto number = [&](size_t group) {
    std::string digits = part(group);
    std::erase_if(digits, [](char c) { return !is_digit(c); });
    return digits;
  };
  const bool post = match->group(5).has_value();
  const bool dev = match->group(6).has_value();
  // A development release of the version itself comes before its alphas, and the version after its candidates.
  std::string phase = dev && !post ? "0" : "4";
  if (match->group(3)) phase = part(3) == "a" ? "1" : part(3) == "b" ? "2" : "3";
  return std::vector<std::string>{part(1),
                                  part(2),
                                  phase,
                                  part(4),
                                  post ? "1." + number(5) : "",
                                  dev ? "0." + number(6) : "1",
                                  match->group(7) ? "1." + part(7) : ""};
}

int compare_pip(std::string_view a, std::string_view b) {
  const auto left = pip_sort_key(a);
  const auto right = pip_sort_key(b);
  if (!left || !right) return compare_versions(a, b);
  for (size_t i = 0; i < left->size(); ++i) {
    if (const int order = compare_gem((*left)[i], (*right)[i])) return order;
  }
  return 0;
}

/// `~> 1.2.3` allows what starts with 1.2, and `~> 1` what starts with 1.
bool shares_series(std::string_view base, std::string_view version) {
  std::vector<std::string_view> numbers;
  for (std::string_view segment; !(segment = next_gem_segment(base)).empty() && is_digit(segment.front());)
    numbers.push_back(segment);
  if (numbers.size() > 1) numbers.pop_back();
  return std::all_of(numbers.begin(), numbers.end(),
                     [&](std::string_view number) { return compare_digits(number, next_gem_segment(version)) == 0; });
}

}  // namespace

int compare_package_versions(VersionScheme scheme, std::string_view a, std::string_view b) {
  switch (scheme) {
    case VersionScheme::Debian: return compare_debian(VersionParts(a), VersionParts(b));
    case VersionScheme::Rpm: return compare_rpm(VersionParts(a), VersionParts(b));
    case VersionScheme::Gem: return compare_gem(a, b);
    default: return compare_pip(a, b);
  }
}

VersionRequirement::VersionRequirement(VersionScheme scheme, std::string_view text) : scheme_(scheme) {
  const auto separates = [](char c) { return is_space(c) || c == ','; };
  while (take_run(text, separates), !text.empty()) {
    const std::string_view relation = take_run(text, [](char c) { return contains("<>=!~", {&c, 1}); });
    take_run(text, is_space);
    clauses_.push_back({std::string(relation), std::string(take_run(text, [&](char c) { return !separates(c); }))});
    // A pattern is not `exact`: like a range, it is looked up among the versions on offer.
    Clause& clause = clauses_.back();
    if (scheme == VersionScheme::Rpm && relation.empty() && has_wildcard(clause.version)) clause.relation = "=";
  }
}

bool VersionRequirement::holds(const Clause& clause, std::string_view version) const {
  const std::string& relation = clause.relation;
  if (scheme_ == VersionScheme::Rpm && relation.find_first_of("<>") == std::string::npos) {
    const VersionParts other(version);
    const bool matches = has_wildcard(clause.version) ? matches_rpm_pattern(clause.version, other)
                                                      : matches_rpm(VersionParts(clause.version), other);
    return matches != (relation == "!=");
  }
  const int order = compare_package_versions(scheme_, version, clause.version);
  if (relation == "~>") return order >= 0 && shares_series(clause.version, version);
  if (relation == "!=") return order != 0;
  if (order == 0) return relation.empty() || relation.ends_with('=');
  return relation.starts_with(order < 0 ? '<' : '>');
}

bool VersionRequirement::allows(std::string_view version) const {
  return !clauses_.empty() &&
         std::all_of(clauses_.begin(), clauses_.end(), [&](const Clause& clause) { return holds(clause, version); });
}

std::optional<std::string> VersionRequirement::best_of(const std::vector<std::string>& versions) const {
  std::optional<std::string> best;
  for (const std::string& version : versions) {
    if (allows(version) && (!best || compare_package_versions(scheme_, version, *best) > 0)) best = version;
  }
  return best;
}

std::string VersionRequirement::with_commas() const {
  return join(strings_of(clauses_, [](const Clause& clause) { return clause.relation + clause.version; }), ",");
}

std::string_view without_rpm_architecture(std::string_view name) {
  const auto match =
      Regex::get(R"(\.(noarch|i[3-6]86|x86_64|aarch64|armv[5-7][a-z]*|ppc(64(le)?)?|s390x?|riscv64|src)\z)")
          .search(name);
  return match ? match->before() : name;
}

}  // namespace bunraku::engine
