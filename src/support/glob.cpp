#include "support/glob.h"

#include <sys/stat.h>

#include <algorithm>
#include <optional>
#include <span>

#include "support/error.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku {
namespace {

// The C library's fnmatch and glob depend on the locale, know nothing of `**`, and order their results differently.

constexpr size_t kMostGlobAlternatives = 100'000;

void expand_braces(const std::string& pattern, std::vector<std::string>& out) {
  check_stack();
  std::vector<size_t> marks;  // The first outer brace, its commas and its end.
  int depth = 0;
  for (size_t at = 0; at < pattern.size() && (depth > 0 || marks.empty()); ++at) {
    const char c = pattern[at];
    if (c == '\\') ++at;
    if ((c == '{' && ++depth == 1) || (c == ',' && depth == 1) || (c == '}' && depth > 0 && --depth == 0)) {
      marks.push_back(at);
    }
  }
  if (marks.empty()) out.push_back(pattern);
  if (out.size() > kMostGlobAlternatives) throw Error("glob-too-large", "the braces of a glob give too many patterns");
  // A brace that is never closed matches nothing.
  for (size_t index = 1; depth == 0 && index < marks.size(); ++index) {
    const std::string choice = pattern.substr(marks[index - 1] + 1, marks[index] - marks[index - 1] - 1);
    expand_braces(pattern.substr(0, marks.front()) + choice + pattern.substr(marks.back() + 1), out);
  }
}

char32_t read_glob_character(std::string_view text, size_t& at, GlobFlags flags) {
  const char32_t c = utf8::decode(text, at);
  return flags.ignore_case && c < 0x80 ? static_cast<char32_t>(to_lower(static_cast<char>(c))) : c;
}

char32_t read_glob_literal(std::string_view pattern, size_t& at, GlobFlags flags) {
  if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
  return read_glob_character(pattern, at, flags);
}

/// `at` starts after the opening bracket, and ends after the closing one.
bool glob_set_holds(std::string_view pattern, size_t& at, char32_t c, GlobFlags flags) {
  const bool negated = at < pattern.size() && (pattern[at] == '!' || pattern[at] == '^');
  if (negated) ++at;
  bool held = false;
  while (at < pattern.size() && pattern[at] != ']') {
    const char32_t low = read_glob_literal(pattern, at, flags);
    char32_t high = low;
    if (at + 1 < pattern.size() && pattern[at] == '-' && pattern[at + 1] != ']') {
      high = read_glob_literal(pattern, ++at, flags);
    }
    held = held || c == low || c == high || (low < c && c < high);
  }
  return at++ < pattern.size() && held != negated;
}

/// Matches one character of `name` with one element of `pattern`, and moves past both.
bool glob_step(std::string_view pattern, size_t& in_pattern, std::string_view name, size_t& in_name, GlobFlags flags) {
  if (in_pattern == pattern.size() || in_name == name.size()) return false;
  const char32_t c = read_glob_character(name, in_name, flags);
  if (pattern[in_pattern] == '[') return glob_set_holds(pattern, ++in_pattern, c, flags);
  if (pattern[in_pattern] != '?') return read_glob_literal(pattern, in_pattern, flags) == c;
  ++in_pattern;
  return true;
}

bool glob_name_matches(std::string_view pattern, std::string_view name, GlobFlags flags) {
  if (!flags.dot_match && name.starts_with('.') && !without_prefix(pattern, "\\").starts_with('.')) return false;
  size_t in_pattern = 0;
  size_t in_name = 0;
  // Only the last star ever needs to take more, which keeps the time quadratic at worst.
  std::optional<size_t> after_star;
  size_t star_end = 0;
  while (in_pattern < pattern.size() || in_name < name.size()) {
    if (in_pattern < pattern.size() && pattern[in_pattern] == '*') {
      after_star = ++in_pattern;
      star_end = in_name;
    } else if (!glob_step(pattern, in_pattern, name, in_name, flags)) {
      if (!after_star || star_end == name.size()) return false;
      utf8::decode(name, star_end);
      in_pattern = *after_star;
      in_name = star_end;
    }
  }
  return true;
}

using GlobSegments = std::span<const std::string_view>;

bool spans_directories(GlobSegments pattern) { return pattern.size() > 1 && pattern.front() == "**"; }
bool glob_skips(std::string_view name, GlobFlags flags) { return !flags.dot_match && name.starts_with('.'); }

bool glob_path_matches(GlobSegments pattern, GlobSegments path, GlobFlags flags) {
  check_stack();
  if (pattern.empty() || path.empty()) return pattern.empty() && path.empty();
  if (!spans_directories(pattern)) {
    return glob_name_matches(pattern.front(), path.front(), flags) &&
           glob_path_matches(pattern.subspan(1), path.subspan(1), flags);
  }
  return glob_path_matches(pattern.subspan(1), path, flags) ||
         (!glob_skips(path.front(), flags) && glob_path_matches(pattern, path.subspan(1), flags));
}

/// The name that a segment without wildcards stands for.
std::optional<std::string> glob_literal(std::string_view segment) {
  std::string name;
  for (size_t at = 0; at < segment.size(); ++at) {
    if (segment[at] == '*' || segment[at] == '?' || segment[at] == '[') return std::nullopt;
    if (segment[at] == '\\' && at + 1 < segment.size()) ++at;
    name += segment[at];
  }
  return name;
}

class GlobWalk {
 public:
  GlobWalk(std::vector<std::string>& found, GlobFlags flags) : found_(found), flags_{.dot_match = flags.dot_match} {}

  /// `directory` is empty or ends in a slash.
  void search(const std::string& directory, GlobSegments pattern) {
    check_stack();
    if (const auto name = glob_literal(pattern.front())) {
      enter(directory + *name, pattern.subspan(1));
      return;
    }
    const bool recursive = spans_directories(pattern);
    GlobSegments here = pattern;
    while (spans_directories(here)) here = here.subspan(1);
    if (recursive && here.front().empty() && !directory.empty()) enter(directory, {});
    const std::string listed = directory.empty() ? "." : directory;
    if (!examine_path(listed)) return;
    for (const std::string& name : list_directory(listed)) {
      if (name == kLostAndFound) continue;
      if (glob_name_matches(here.front(), name, flags_)) enter(directory + name, here.subspan(1));
      if (recursive && !glob_skips(name, flags_) && S_ISDIR(mode_of(directory + name)))
        search(directory + name + "/", pattern);
    }
  }

 private:
  static mode_t mode_of(const std::string& path) {
    const auto status = examine_path(path, Links::Keep);
    return status ? status->st_mode : 0;
  }

  void enter(const std::string& path, GlobSegments rest) {
    if (!rest.empty()) {
      search(path + "/", rest);
    } else if (mode_of(path) != 0) {
      found_.push_back(path);
    }
  }

  std::vector<std::string>& found_;
  GlobFlags flags_;
};

}  // namespace

bool glob_matches(std::string_view pattern, std::string_view text, GlobFlags flags) {
  if (flags.braces) {
    std::vector<std::string> choices;
    expand_braces(std::string(pattern), choices);
    flags.braces = false;
    return std::ranges::any_of(choices, [&](const std::string& choice) { return glob_matches(choice, text, flags); });
  }
  if (!flags.pathname || text.empty()) return glob_name_matches(pattern, text, flags);
  return glob_path_matches(split(pattern, "/"), split(text, "/"), flags);
}

std::vector<std::string> glob_paths(std::string_view pattern, GlobFlags flags) {
  std::vector<std::string> choices;
  expand_braces(std::string(pattern), choices);
  std::vector<std::string> found;
  for (const std::string& choice : choices) {
    if (!choice.empty()) GlobWalk(found, flags).search("", split(choice, "/"));
  }
  return found;
}

}  // namespace bunraku
