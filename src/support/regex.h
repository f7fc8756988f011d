#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/function_ref.h"
#include "support/non_copyable.h"

namespace bunraku {

class Regex;

/// Where a regular expression matched. It points into the searched string, and must not outlive it.
class Match {
 public:
  /// The number of groups, counting the whole match as group 0.
  size_t size() const { return bounds_.size() / 2; }
  /// Nothing for a group that took no part, or that does not exist.
  std::optional<std::string_view> group(size_t number) const;
  std::optional<std::string_view> named(std::string_view name) const;
  /// Byte offsets of the whole match.
  size_t begin() const { return static_cast<size_t>(bounds_[0]); }
  size_t end() const { return static_cast<size_t>(bounds_[1]); }
  std::string_view text() const { return subject_.substr(begin(), end() - begin()); }
  std::string_view before() const { return subject_.substr(0, begin()); }
  std::string_view after() const { return subject_.substr(end()); }
  /// Appends `replacement`, filling in `\0` to `\9`, `\k<name>` and the like as Ruby's `sub` does.
  void expand(std::string& out, std::string_view replacement) const;

 private:
  friend class Regex;

  std::span<const int> groups_named(std::string_view name) const;
  std::optional<std::string_view> short_reference(char letter) const;

  const Regex* regex_ = nullptr;
  std::string_view subject_;
  std::vector<int> bounds_;
};

/// A regular expression in Ruby's dialect, over UTF-8. `^` and `$` match at every line, as in Ruby.
/// A search throws Error if the string is not UTF-8, or if it backtracks without end. Not thread safe.
class Regex : NonCopyable {
 public:
  /// Ruby's numbers for /i, /x and /m.
  static constexpr unsigned kIgnoreCase = 1;
  static constexpr unsigned kExtended = 2;
  static constexpr unsigned kMultiline = 4;

  /// Compiles `source` the first time that it is seen, and keeps it for the life of the process.
  /// Throws Error if it is not valid.
  static const Regex& get(std::string_view source, unsigned flags = 0);
  /// A source that matches exactly `text`: Ruby's `Regexp.escape`.
  static std::string escape(std::string_view text);
  /// Call it before Ruby is loaded: afterwards the engine would bind to Ruby's functions of the same names.
  static void load_engine();

  Regex(std::string_view source, unsigned flags);
  ~Regex();

  /// Whether it matches anywhere in `text`. Cheaper than `search`.
  bool matches(std::string_view text) const;
  /// The first match that starts at or after byte `start`.
  std::optional<Match> search(std::string_view text, size_t start = 0) const;
  /// Every match, left to right, as Ruby's `scan` and `gsub` find them.
  void each_match(std::string_view text, FunctionRef<void(const Match&)> visit) const;
  /// Ruby's `sub` and `gsub`; see `Match::expand`.
  std::string replace_first(std::string_view text, std::string_view replacement) const;
  std::string replace_all(std::string_view text, std::string_view replacement) const;
  /// The same for the first match or `all`, with `write` appending the replacement for each.
  std::string replace(std::string_view text, bool all, FunctionRef<void(std::string&, const Match&)> write) const;
  /// Ruby's `split`: groups are included, and empty fields at the end are dropped.
  std::vector<std::string_view> split(std::string_view text) const;

 private:
  friend class Match;

  bool run(std::string_view text, size_t start, void* region) const;

  std::string source_;
  void* program_ = nullptr;
};

}  // namespace bunraku
