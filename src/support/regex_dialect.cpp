#include "support/regex_dialect.h"

#include <vector>

#include "support/error.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// In Ruby `\w`, `\d` and `\s` are ASCII while `\b` and `[[:alpha:]]` are Unicode. No option of Oniguruma's gives that
/// mix, so the three are spelt out.
std::string_view ascii_members(char shorthand) {
  switch (to_lower(shorthand)) {
    case 'w': return "0-9A-Z_a-z";
    case 'd': return "0-9";
    case 's': return "\\t-\\r\\x20";
    default: return "";
  }
}

class DialectRewriter {
 public:
  DialectRewriter(std::string_view source, unsigned flags) : rest_(source) {
    modes_.push_back({.extended = (flags & Regex::kExtended) != 0, .ignore_case = (flags & Regex::kIgnoreCase) != 0});
  }

  std::string run() {
    while (!rest_.empty()) {
      if (rest_[0] == '\\') {
        escape();
      } else if (class_depth_ > 0) {
        class_member();
      } else {
        outside_class();
      }
    }
    return std::move(out_);
  }

 private:
  struct Mode {
    bool extended = false;
    bool ignore_case = false;
    char charset = 'd';                      ///< From (?a), (?d) or (?u), which Oniguruma lacks.
    size_t look_around = std::string::npos;  ///< Where the group starts in the output, if it is one.
  };

  [[noreturn]] static void reject(std::string_view reason) { throw Error(errors::kRegexInvalid, "{}", reason); }

  void copy(size_t count) { replace(count, rest_.substr(0, count)); }

  void replace(size_t count, std::string_view text) {
    out_ += text;
    rest_.remove_prefix(std::min(count, rest_.size()));
  }

  void outside_class() {
    if (rest_[0] == '[') return open_class();
    if (rest_.starts_with("(?#")) return comment_group();
    if (rest_[0] == '(') return open_group();
    if (rest_[0] == '#' && modes_.back().extended) return copy(rest_.find('\n'));
    if (rest_[0] == ')' && modes_.size() > 1) return close_group();
    if (rest_[0] == '^' || rest_[0] == '$') return anchor(out_.size(), 1);
    copy(1);
  }

  /// Copies the last `count` bytes of an anchor that begins at `start` of the output. Ruby lets one be repeated, as in
  /// `$?`; Oniguruma does so only within a group.
  void anchor(size_t start, size_t count) {
    copy(count);
    if (rest_.empty() || !contains("?*+{", rest_.substr(0, 1))) return;
    out_.insert(start, "(?>");
    out_ += ')';
  }

  void push_mode() {
    modes_.push_back(modes_.back());
    const bool looks =
        rest_.starts_with("(?=") || rest_.starts_with("(?!") || rest_.starts_with("(?<=") || rest_.starts_with("(?<!");
    modes_.back().look_around = looks ? out_.size() : std::string::npos;
  }

  void close_group() {
    const size_t start = modes_.back().look_around;
    modes_.pop_back();
    if (start != std::string::npos) return anchor(start, 1);
    copy(1);
  }

  void comment_group() {
    size_t end = 3;
    while (end < rest_.size() && rest_[end] != ')') end += rest_[end] == '\\' ? 2 : 1;
    copy(end + 1);
  }

  void open_group() {
    const size_t end = rest_.starts_with("(?") ? rest_.find_first_not_of("imxadu-", 2) : std::string_view::npos;
    if (end == std::string_view::npos || end == 2 || (rest_[end] != ':' && rest_[end] != ')')) {
      push_mode();
      return copy(1);
    }
    if (rest_[end] == ':') push_mode();
    const std::string kept = apply_options(rest_.substr(2, end - 2));
    replace(end + 1, "(?" + (kept.empty() ? "-" : kept) + rest_[end]);
  }

  /// Returns the letters that Oniguruma knows.
  std::string apply_options(std::string_view letters) {
    std::string kept;
    bool on = true;
    for (const char letter : letters) {
      if (letter == 'a' || letter == 'd' || letter == 'u') {
        if (!on) reject("undefined group option");
        modes_.back().charset = letter;
        continue;
      }
      if (letter == '-') on = false;
      if (letter == 'x') modes_.back().extended = on;
      if (letter == 'i') modes_.back().ignore_case = on;
      kept += letter;
    }
    return kept;
  }

  void open_class() {
    ++class_depth_;
    copy(rest_.starts_with("[^") ? 2 : 1);
    if (rest_.starts_with(']')) copy(1);
  }

  void class_member() {
    if (rest_.starts_with("[:") && posix_class()) return;
    if (rest_[0] == '[') return open_class();
    if (rest_[0] == ']') --class_depth_;
    copy(1);
  }

  bool posix_class() {
    const bool negated = rest_.starts_with("[:^");
    const size_t start = negated ? 3 : 2;
    size_t end = start;
    while (end < rest_.size() && is_lower(rest_[end])) ++end;
    if (end == start || rest_.substr(end, 2) != ":]") return false;
    const std::string_view name = rest_.substr(start, end - start);
    const bool ascii = modes_.back().charset == 'a';
    if (name != "punct" && !ascii) {
      copy(end + 2);
      return true;
    }
    // Ruby counts nine ASCII symbols as punctuation, which Unicode does not.
    const std::string members = name == "punct" ? R"(\p{P}$+<=>\^`|~)" : fmt::format("[:{}:]", name);
    replace(end + 2, fmt::format("[{}{}{}]", negated ? "^" : "", members, ascii ? R"(&&\x00-\x7f)" : ""));
    return true;
  }

  void escape() {
    const char letter = rest_.size() > 1 ? rest_[1] : '\0';
    if (!ascii_members(letter).empty() && modes_.back().charset != 'u') return shorthand(letter);
    if (rest_.starts_with("\\u{")) return code_points();
    if (letter == 'x' && (rest_.size() < 3 || !is_hex_digit(rest_[2]))) {
      reject("invalid hex escape");
    }
    if (class_depth_ == 0 && contains("AzZbBGK", {&letter, 1})) return anchor(out_.size(), 2);
    // Oniguruma's own does not repeat properly.
    if (class_depth_ == 0 && letter == 'R') return replace(2, R"((?>\r\n|[\n-\r\x{85}\x{2028}\x{2029}]))");
    // Ruby gives these no meaning.
    if (letter == 'y' || letter == 'Y' || letter == 'o') return replace(2, rest_.substr(1, 1));
    copy(letter == 'c' && !rest_.starts_with("\\c\\") ? 3 : 2);
  }

  void shorthand(char letter) {
    const std::string members = fmt::format("[{}{}]", is_upper(letter) ? "^" : "", ascii_members(letter));
    if (class_depth_ == 0) return replace(2, modes_.back().ignore_case ? "(?-i:" + members + ")" : members);
    const std::string_view after = rest_.substr(2);
    if (after.starts_with('-') && !after.starts_with("-]") && !after.starts_with("-&&")) {
      reject("a range in a character class cannot start with a class; write the dash as \\-");
    }
    // Left to Oniguruma, which knows whether the dash makes a range, and refuses it if so.
    if (out_.ends_with('-') && ends_range()) return copy(2);
    // The long s and the Kelvin sign would let s and k into a class that ignores case.
    const bool folds_in = letter == 'W' && modes_.back().ignore_case;
    replace(2, folds_in ? R"([^0-9A-Z_a-z\x{17f}\x{212a}])" : members);
  }

  /// Whether the dash that was just written follows a single character, as in `[a-`, and not `[-`, `\-` or `[a-z-`.
  bool ends_range() const {
    const std::string_view before = std::string_view(out_).substr(0, out_.size() - 1);
    if (before.ends_with('[') || before.ends_with("[^") || before.ends_with('\\')) return false;
    return before.size() < 3 || before[before.size() - 2] != '-' || before[before.size() - 3] == '\\';
  }

  void code_points() {
    const size_t end = rest_.find('}');
    if (end == std::string_view::npos) reject("invalid Unicode list");
    std::string rewritten;
    for (const std::string_view digits : split(rest_.substr(3, end - 3), " ")) {
      if (digits.empty()) continue;
      if (digits.size() > 6 || !consists_of(digits, is_hex_digit)) reject("invalid Unicode list");
      rewritten += fmt::format("\\x{{{}}}", digits);
    }
    if (rewritten.empty()) reject("invalid Unicode list");
    replace(end + 1, rewritten);
  }

  std::string_view rest_;
  std::string out_;
  std::vector<Mode> modes_;  ///< One for each open group.
  int class_depth_ = 0;
};

}  // namespace

std::string to_oniguruma_dialect(std::string_view source, unsigned flags) {
  return DialectRewriter(source, flags).run();
}

}  // namespace bunraku
