#include <algorithm>

#include "support/error.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/semver.h"

namespace bunraku {
namespace {

using VersionBound = std::optional<SemVerRange::Bound>;
using VersionInterval = SemVerRange::Interval;

/// Whether `a` lets in all that `b` does. `outward` is -1 for lower bounds and 1 for upper ones.
bool reaches_as_far(const VersionBound& a, const VersionBound& b, int outward) {
  if (!a || !b) return !a;
  const int order = a->version.compare(b->version) * outward;
  return order > 0 || (order == 0 && (!a->exclusive || b->exclusive));
}

bool holds_nothing(const VersionInterval& interval) {
  if (!interval.low || !interval.high) return false;
  const int order = interval.low->version.compare(interval.high->version);
  return order > 0 || (order == 0 && (interval.low->exclusive || interval.high->exclusive));
}

bool interval_covers(const VersionInterval& outer, const VersionInterval& inner) {
  return reaches_as_far(outer.low, inner.low, -1) && reaches_as_far(outer.high, inner.high, 1);
}

VersionInterval intersection(const VersionInterval& a, const VersionInterval& b) {
  return {reaches_as_far(a.low, b.low, -1) ? b.low : a.low, reaches_as_far(a.high, b.high, 1) ? b.high : a.high};
}

int64_t next_number(int64_t number) { return number == INT64_MAX ? number : number + 1; }

/// Whether no release lies between `earlier` and `later`, which starts no sooner.
bool adjoins(const VersionInterval& earlier, const VersionInterval& later) {
  if (!earlier.high || !later.low) return true;
  const SemanticVersion& end = earlier.high->version;
  const int order = end.compare(later.low->version);
  if (order >= 0) return order > 0 || !earlier.high->exclusive || !later.low->exclusive;
  return !earlier.high->exclusive && !later.low->exclusive &&
         later.low->version == SemanticVersion{end.major, end.minor, next_number(end.patch)};
}

/// A prerelease is in a range only if a bound is a prerelease of the same version.
bool admits_prerelease(const VersionBound& bound, const SemanticVersion& version) {
  return bound && bound->version.prerelease && bound->version.major == version.major &&
         bound->version.minor == version.minor && bound->version.patch == version.patch;
}

bool interval_includes(const VersionInterval& interval, const SemanticVersion& version) {
  if (interval.low && interval.low == interval.high) return interval.low->version == version;
  const SemVerRange::Bound point{version};
  if (!interval_covers(interval, {point, point})) return false;
  return !version.prerelease || (!interval.low && !interval.high) || admits_prerelease(interval.low, version) ||
         admits_prerelease(interval.high, version);
}

/// "1", "1.2.x" or "1.2.3-rc1".
struct PartialVersion {
  SemanticVersion first;  ///< With zeros for what is left open.
  size_t known = 0;       ///< How many numbers come before the first that is open.

  /// The first version that differs within the first `count` numbers.
  SemVerRange::Bound after(size_t count) const {
    return {count == 1 ? SemanticVersion{next_number(first.major), 0, 0}
                       : SemanticVersion{first.major, next_number(first.minor), 0},
            true};
  }
};

std::optional<PartialVersion> read_partial(std::string_view text) {
  const size_t end = std::min(text.find_first_of("-+"), text.size());
  const std::vector<std::string_view> given = split(text.substr(0, end), ".");
  if (given.empty() || given.size() > 3 || (end < text.size() && given.size() < 3)) return std::nullopt;
  std::vector<std::string> numbers(3, "0");
  size_t known = 0;
  for (size_t i = 0; i < given.size(); ++i) {
    if (given[i] == "x" || given[i] == "X" || given[i] == "*") continue;
    numbers[i] = given[i];
    if (known == i) ++known;
  }
  const auto version = SemanticVersion::parse(join(numbers, ".") + std::string(text.substr(end)));
  return version ? std::optional(PartialVersion{*version, known}) : std::nullopt;
}

std::optional<VersionInterval> read_comparison(std::string_view text) {
  using Bound = SemVerRange::Bound;
  const std::string_view op = text.substr(0, text.find_first_not_of("<>=~^"));
  const std::optional<PartialVersion> partial = read_partial(text.substr(op.size()));
  if (!partial) return std::nullopt;
  const auto& [version, known] = *partial;
  if (op == ">=") return VersionInterval{.low = Bound{version}};
  if (op == "<") return VersionInterval{.high = Bound{version, true}};
  if (op == ">" && known == 0) return VersionInterval{Bound{{}, true}, Bound{{}, true}};
  if (op == ">")
    return VersionInterval{.low = known == 3 ? Bound{version, true} : Bound{partial->after(known).version}};
  const bool exact = op.empty() || op == "=";
  if (!exact && op != "<=" && op != "^" && op != "~" && op != "~>" && op != "~=") return std::nullopt;
  if (known == 0) return VersionInterval{};
  if (op == "<=") return VersionInterval{.high = known == 3 ? Bound{version} : partial->after(known)};
  if (exact && known == 3) return VersionInterval{Bound{version}, Bound{version}};
  const Bound start{known == 3 ? version : SemanticVersion{version.major, known == 2 ? version.minor : 0, 0}};
  return VersionInterval{start, partial->after(op == "^" && version.major != 0 ? 1 : known)};
}

std::optional<VersionInterval> read_interval(std::string_view text) {
  const std::vector<std::string_view> words = Regex::get("\\s+").split(text);
  if (words.size() == 3 && words[1] == "-") {
    const auto low = read_partial(words[0]);
    const auto high = read_partial(words[2]);
    if (!low || !high) return std::nullopt;
    return VersionInterval{SemVerRange::Bound{low->first}, SemVerRange::Bound{high->first}};
  }
  VersionInterval all;
  for (const std::string_view word : words) {
    const std::optional<VersionInterval> one = read_comparison(word);
    if (!one) return std::nullopt;
    all = intersection(all, *one);
  }
  return all;
}

std::string format_interval(const VersionInterval& interval) {
  if (interval.low && interval.low == interval.high) return interval.low->version.to_string();
  std::vector<std::string> sides;
  if (interval.low) sides.push_back((interval.low->exclusive ? ">" : ">=") + interval.low->version.to_string());
  if (interval.high) sides.push_back((interval.high->exclusive ? "<" : "<=") + interval.high->version.to_string());
  return sides.empty() ? "*" : join(sides, " ");
}

}  // namespace

SemVerRange::SemVerRange(std::vector<Interval> intervals, std::string text) : text_(std::move(text)) {
  std::erase_if(intervals, holds_nothing);
  std::ranges::sort(intervals, [](const Interval& a, const Interval& b) { return !reaches_as_far(b.low, a.low, -1); });
  for (Interval& interval : intervals) {
    if (intervals_.empty() || !adjoins(intervals_.back(), interval)) {
      intervals_.push_back(std::move(interval));
    } else if (!reaches_as_far(intervals_.back().high, interval.high, 1)) {
      intervals_.back().high = interval.high;
    }
  }
  if (text_.empty()) text_ = normalized();
}

Value SemVerRange::parse(std::string_view text) {
  const std::string compact = Regex::get(R"(([><=~^])(?:\s+|\s*v))").replace_all(text, "\\1");
  const std::vector<std::string_view> alternatives = Regex::get(R"(\s*\|\|\s*)").split(compact);
  if (alternatives.empty()) return Value::make<SemVerRange>(std::vector<Interval>(1));
  std::vector<Interval> intervals;
  for (const std::string_view alternative : alternatives) {
    if (alternative.empty()) continue;
    const std::optional<Interval> interval = read_interval(alternative);
    if (!interval)
      throw Error("semver-range-text", "'{}' is not a SemVerRange", text)
          .note("examples: '>=1.2.0 <2.0.0', '1.x', '~1.2.3 || ^2.0.0'");
    intervals.push_back(*interval);
  }
  return Value::make<SemVerRange>(std::move(intervals), std::string(text));
}

Value SemVerRange::between(const SemanticVersion* low, const SemanticVersion* high, bool exclude_high) {
  Interval interval;
  if (low != nullptr) interval.low = Bound{*low};
  if (high != nullptr) interval.high = Bound{*high, exclude_high};
  // Puppet writes such a range with its ends exchanged, although that string reads back as another range.
  const std::string from = low != nullptr ? low->to_string() : "0.0.0-";
  const std::string to = high != nullptr ? high->to_string() : "Infinity.0.0";
  std::string text = exclude_high ? ">=" + to + " <" + from : to + " - " + from;
  return Value::make<SemVerRange>(std::vector<Interval>{interval}, std::move(text));
}

Value SemVerRange::joined_with(const SemVerRange& other) const {
  if (intervals_.size() != 1 || other.intervals_.size() != 1) return {};
  const bool leads = reaches_as_far(intervals_[0].low, other.intervals_[0].low, -1);
  const Interval& first = leads ? intervals_[0] : other.intervals_[0];
  const Interval& second = leads ? other.intervals_[0] : intervals_[0];
  // Here, unlike within one range, Puppet sees a gap between a version and its next patch.
  const bool apart = first.high && second.low && first.high->version.compare(second.low->version) < 0;
  if (apart || !adjoins(first, second)) return {};
  const VersionBound& high = reaches_as_far(first.high, second.high, 1) ? first.high : second.high;
  if (!first.low || first.low->exclusive || !high)
    return Value::make<SemVerRange>(std::vector{Interval{first.low, high}});
  return between(&first.low->version, &high->version, high->exclusive);
}

Array SemVerRange::merged(Array ranges) {
  Array result;
  while (!ranges.empty()) {
    Value current = std::move(ranges.back());
    ranges.pop_back();
    Array apart;
    for (Value& other : ranges) {
      Value both = current.as<SemVerRange>().joined_with(other.as<SemVerRange>());
      if (both.is_undef()) {
        apart.push_back(std::move(other));
      } else {
        current = std::move(both);
      }
    }
    result.push_back(std::move(current));
    ranges = std::move(apart);
  }
  std::ranges::reverse(result);
  return result;
}

bool SemVerRange::includes(const SemanticVersion& version) const {
  return std::ranges::any_of(intervals_,
                             [&](const Interval& interval) { return interval_includes(interval, version); });
}

bool SemVerRange::matches(const Value& value) const {
  if (const auto* version = value.get_if<SemVer>()) return includes(version->version());
  const auto version = value.is_string() ? SemanticVersion::parse(value.as_string()) : std::nullopt;
  return version && includes(*version);
}

bool SemVerRange::covers(const SemVerRange& other) const {
  return std::ranges::all_of(other.intervals_, [&](const Interval& inner) {
    return std::ranges::any_of(intervals_, [&](const Interval& outer) { return interval_covers(outer, inner); });
  });
}

std::string SemVerRange::normalized() const {
  const std::vector<std::string> alternatives = strings_of(intervals_, format_interval);
  return alternatives.empty() ? "<0.0.0" : join(alternatives, " || ");
}

bool SemVerRange::equals(const Rich& other) const {
  return intervals_ == static_cast<const SemVerRange&>(other).intervals_;
}

}  // namespace bunraku
