#include "store/query/patterns.h"

#include <span>
#include <string>

#include "support/error.h"
#include "support/regex.h"
#include "support/string_map.h"
#include "support/text.h"

namespace bunraku::pql {
namespace {

using Translation = std::pair<std::string_view, std::string_view>;

// Ruby's `\w` and `\s` know only ASCII. These hold within brackets too.
constexpr Translation kCharacterEscapes[] = {
    {"\\w", "[[:word:]]"},   {"\\W", "[[:^word:]]"}, {"\\s", "[[:space:]]"},
    {"\\S", "[[:^space:]]"}, {"\\b", "\\x08"},       {"\\B", "\\\\"},
};

constexpr Translation kAnchors[] = {
    {"^", "(?:\\A)"},
    {"$", "(?:\\z)"},
    {"\\Z", "\\z"},
    {"\\y", "\\b"},
    {"\\Y", "\\B"},
    {"\\m", "\\b(?=[[:word:]])"},
    {"\\M", "\\b(?<=[[:word:]])"},
    {"[[:<:]]", "\\b(?=[[:word:]])"},
    {"[[:>:]]", "\\b(?<=[[:word:]])"},
};

/// What Ruby has and PostgreSQL lacks is refused, so that a query means the same on both databases.
class PatternTranslator {
 public:
  explicit PatternTranslator(std::string_view pattern) : rest_(pattern) {}

  std::string ruby() {
    if (take("***=")) return Regex::escape(rest_);
    if (take("(?i)")) out_ = "(?i)";
    while (!rest_.empty()) element();
    return out_;
  }

 private:
  bool take(std::string_view start) {
    const bool found = rest_.starts_with(start);
    if (found) rest_.remove_prefix(start.size());
    return found;
  }

  void copy(size_t count) {
    out_ += rest_.substr(0, count);
    rest_.remove_prefix(std::min(count, rest_.size()));
  }

  bool translate(std::span<const Translation> table) {
    for (const auto& [from, to] : table) {
      if (!take(from)) continue;
      out_ += to;
      return true;
    }
    return false;
  }

  char ahead(size_t distance) const { return distance < rest_.size() ? rest_[distance] : '\0'; }

  void escape() {
    if (translate(kCharacterEscapes)) return;
    if (is_alpha(ahead(1)) && !contains("AdDaefnrtvux", rest_.substr(1, 1))) {
      throw Error(errors::kRegexInvalid, "the escape '{}' is not supported", rest_.substr(0, 2));
    }
    copy(2);
  }

  void bracket() {
    copy(ahead(1) == '^' ? 2 : 1);
    if (take("]")) out_ += "\\]";
    while (!rest_.empty() && rest_[0] != ']') {
      if (rest_.starts_with("[:") && contains(rest_, ":]")) {
        copy(rest_.find(":]") + 2);
      } else if (rest_.starts_with("[.") || rest_.starts_with("[=")) {
        throw Error(errors::kRegexInvalid, "'{}' within brackets is not supported", rest_.substr(0, 2));
      } else if (rest_[0] == '\\') {
        escape();
      } else {
        if (rest_[0] == '[' || rest_[0] == '&') out_ += '\\';
        copy(1);
      }
    }
    copy(1);
  }

  void group() {
    for (const std::string_view opening : {"(?:", "(?=", "(?!", "(?<=", "(?<!"}) {
      if (!rest_.starts_with(opening)) continue;
      copy(opening.size());
      return;
    }
    throw Error(errors::kRegexInvalid, "'{}' is not supported here", rest_.substr(0, utf8::offset_of(rest_, 3)))
        .note("the only option is (?i), and it must come first");
  }

  bool at_repeat() const {
    return ahead(0) == '*' || ahead(0) == '+' || ahead(0) == '?' || (ahead(0) == '{' && is_digit(ahead(1)));
  }

  void repeat() {
    copy(rest_[0] == '{' ? std::min(rest_.find('}'), rest_.size() - 1) + 1 : 1);
    if (ahead(0) == '?') copy(1);
    if (at_repeat()) throw Error(errors::kRegexInvalid, "one repeat follows another");
  }

  void element() {
    if (translate(kAnchors)) {
      if (at_repeat()) throw Error(errors::kRegexInvalid, "an anchor cannot be repeated");
    } else if (rest_[0] == '\\') {
      escape();
    } else if (rest_[0] == '[') {
      bracket();
    } else if (rest_.starts_with("(?")) {
      group();
    } else if (at_repeat()) {
      repeat();
    } else {
      if (rest_[0] == '{') out_ += '\\';
      copy(1);
    }
  }

  std::string_view rest_;
  std::string out_;
};

}  // namespace

Value enclosed_pattern(std::string_view before, std::string_view pattern, std::string_view after) {
  const std::string_view option = pattern.starts_with("(?i)") ? "(?i)" : "";
  return Value::string(fmt::format("{}{}(?:{}){}", option, before, pattern.substr(option.size()), after));
}

const Regex& compiled_pattern(std::string_view pattern) {
  // Regex::get would keep every pattern that a server is ever sent. This holds all that one query can have.
  constexpr size_t kMostKept = 2000;
  static auto& kept = *new StringMap<Regex>();
  if (const auto found = kept.find(pattern); found != kept.end()) return found->second;
  if (kept.size() >= kMostKept) kept.clear();
  const std::string source = PatternTranslator(pattern).ruby();
  try {
    return kept.try_emplace(std::string(pattern), source, Regex::kMultiline).first->second;
  } catch (const Error& error) {
    // Its message quotes the translated pattern.
    throw Error(errors::kRegexInvalid, "{}",
                without_prefix(error.message(), fmt::format("/{}/ is not a valid regular expression: ", source)));
  }
}

}  // namespace bunraku::pql
