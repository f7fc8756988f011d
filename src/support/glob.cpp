#include "support/glob.h"

#include <sys/stat.h>

#include <algorithm>
#include <optional>
#include <span>

#include "support/error.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/ranges.h"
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

/// Splits at the slashes that are not within braces.
std::vector<std::string_view> glob_segments(std::string_view pattern) {
  std::vector<std::string_view> segments;
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\' && !pattern.substr(at + 1).starts_with('/')) {
      ++at;
    } else if (pattern[at] == '{' || (pattern[at] == '}' && depth > 0)) {
      depth += pattern[at] == '{' ? 1 : -1;
    } else if (pattern[at] == '/' && depth == 0) {
      segments.push_back(pattern.substr(start, at - start));
      start = at + 1;
    }
  }
  segments.push_back(pattern.substr(start));
  return segments;
}

bool has_glob_brace(std::string_view segment) {
  for (size_t at = 0; at < segment.size(); at += segment[at] == '\\' ? 2 : 1) {
    if (segment[at] == '{') return true;
  }
  return false;
}

/// Ruby expands braces only when the walk reaches them, so in `*/{b,a}` each directory gives its `b` and then its `a`.
/// Below `**` it expands none, and gives what they match in the order of the names.
class GlobWalk {
 public:
  GlobWalk(std::vector<std::string>& found, GlobFlags flags)
      : found_(found), flags_{.dot_match = flags.dot_match, .braces = true} {}

  /// `directory` is empty or ends in a slash.
  void search(const std::string& directory, GlobSegments pattern) {
    check_stack();
    const auto has_slash = [](std::string_view segment) { return contains(segment, "/"); };
    if (spans_directories(pattern) ? std::ranges::any_of(pattern, has_slash) : has_glob_brace(pattern.front())) {
      search_alternatives(directory, pattern);
    } else if (spans_directories(pattern)) {
      descend(directory, {pattern});
    } else if (const auto literal = glob_literal(pattern.front())) {
      enter(directory + *literal, pattern.subspan(1));
    } else {
      for (const std::string& name : names_in(directory)) {
        if (glob_name_matches(pattern.front(), name, flags_)) enter(directory + name, pattern.subspan(1));
      }
    }
  }

 private:
  static mode_t mode_of(const std::string& path) {
    const auto status = examine_path(path, Links::Keep);
    return status ? status->st_mode : 0;
  }

  static std::vector<std::string> names_in(const std::string& directory) {
    const std::string listed = directory.empty() ? "." : directory;
    std::vector<std::string> names = examine_path(listed) ? list_directory(listed) : std::vector<std::string>();
    std::erase(names, kLostAndFound);
    return names;
  }

  static GlobSegments after_recursion(GlobSegments pattern) {
    while (spans_directories(pattern) || (pattern.size() > 1 && pattern.front().empty())) pattern = pattern.subspan(1);
    return pattern;
  }

  void search_alternatives(const std::string& directory, GlobSegments pattern) {
    std::vector<std::string> choices;
    expand_braces(join(std::vector<std::string>(pattern.begin(), pattern.end()), "/"), choices);
    for (const std::string& choice : choices) {
      if (!choice.empty() || !directory.empty()) search(directory, glob_segments(choice));
    }
  }

  /// Visits each path once, with every tail of the pattern that may still match below it.
  void descend(const std::string& directory, const std::vector<GlobSegments>& tails) {
    check_stack();
    const auto ends_here = [](GlobSegments tail) { return after_recursion(tail).front().empty(); };
    if (!directory.empty() && std::ranges::any_of(tails, ends_here)) enter(directory, {});
    for (const std::string& name : names_in(directory)) {
      std::vector<GlobSegments> below;
      bool matched = false;
      const auto keep = [&](GlobSegments tail) {
        if (tail.empty()) matched = true;
        if (!tail.empty() && !contains(vector_of<size_t>(below, &GlobSegments::size), tail.size()))
          below.push_back(tail);
      };
      for (const GlobSegments tail : tails) {
        if (spans_directories(tail) && !glob_skips(name, flags_) && S_ISDIR(mode_of(directory + name))) keep(tail);
        const GlobSegments here = after_recursion(tail);
        if (glob_matches(here.front(), name, flags_)) keep(here.subspan(1));
      }
      if (matched) found_.push_back(directory + name);
      if (!below.empty()) descend(directory + name + "/", below);
    }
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
  std::vector<std::string> found;
  if (!pattern.empty()) GlobWalk(found, flags).search("", glob_segments(pattern));
  return found;
}

}  // namespace bunraku
