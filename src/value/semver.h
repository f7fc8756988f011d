#pragma once

#include <optional>

#include "value/value.h"

namespace bunraku {

/// A semantic version, as plain data.
struct SemanticVersion {
  int64_t major = 0;
  int64_t minor = 0;
  int64_t patch = 0;
  std::optional<std::string> prerelease = {};
  std::optional<std::string> build = {};

  /// Nothing unless the whole of `text` is a version.
  static std::optional<SemanticVersion> parse(std::string_view text);
  /// -1, 0 or 1, by precedence: the build does not count.
  int compare(const SemanticVersion& other) const;
  std::string to_string() const;
  bool operator==(const SemanticVersion&) const = default;
};

class SemVer final : public Rich {
 public:
  static constexpr Kind kKind = Kind::SemVer;

  explicit SemVer(SemanticVersion version) : version_(std::move(version)) {}
  /// Throws Error unless `text` is a version.
  static Value parse(std::string_view text);
  const SemanticVersion& version() const { return version_; }
  int compare(const SemVer& other) const { return version_.compare(other.version_); }

  Kind kind() const override { return kKind; }
  bool equals(const Rich& other) const override { return version_ == static_cast<const SemVer&>(other).version_; }
  size_t hash_code() const override { return std::hash<std::string>()(to_string()); }
  std::string to_string() const override { return version_.to_string(); }

 private:
  SemanticVersion version_;
};

/// A set of versions, written as npm and metadata.json write them: ">=1.2.0 <2.0.0 || 3.x".
class SemVerRange final : public Rich {
 public:
  static constexpr Kind kKind = Kind::SemVerRange;

  struct Bound {
    SemanticVersion version;
    bool exclusive = false;
    bool operator==(const Bound&) const = default;
  };
  struct Interval {
    std::optional<Bound> low = {};
    std::optional<Bound> high = {};
    bool operator==(const Interval&) const = default;
  };

  /// Joins intervals that overlap or touch. An empty `text` is derived from them.
  explicit SemVerRange(std::vector<Interval> intervals, std::string text = "");
  /// Throws Error unless `text` is a range.
  static Value parse(std::string_view text);
  /// `SemVerRange(low, high)`. A null version is no bound.
  static Value between(const SemanticVersion* low, const SemanticVersion* high, bool exclude_high);
  /// The ranges of `SemVer[...]`, with those that overlap or meet made one.
  static Array merged(Array ranges);

  bool includes(const SemanticVersion& version) const;
  /// For `=~`, `in` and `case`: true for a SemVer in the range, or a String that parses as one.
  bool matches(const Value& value) const;
  /// Whether every version of `other` is in this range.
  bool covers(const SemVerRange& other) const;
  /// In terms of comparisons alone: Ruby's `inspect`.
  std::string normalized() const;

  Kind kind() const override { return kKind; }
  bool equals(const Rich& other) const override;
  /// As it was written.
  std::string to_string() const override { return text_; }

 private:
  /// Undef if there is a gap between the two, or within either.
  Value joined_with(const SemVerRange& other) const;

  std::vector<Interval> intervals_;
  std::string text_;
};

}  // namespace bunraku
