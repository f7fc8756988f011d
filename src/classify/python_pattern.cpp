#include "classify/python_pattern.h"

#include "support/error.h"

namespace bunraku {

PythonPattern::PythonPattern(std::string_view source) { regex_ = &Regex::get(translate(source)); }

std::string PythonPattern::translate(std::string_view source) {
  std::string out;
  size_t set_start = std::string_view::npos;  // Where the members of the open [set] begin.
  for (size_t at = 0; at < source.size();) {
    const std::string_view rest = source.substr(at);
    const bool in_set = set_start != std::string_view::npos;
    if (rest.front() == '\\') {
      out += rest.starts_with("\\Z") ? "\\z" : rest.substr(0, 2);
      at += 2;
    } else if (rest.front() == '(' && !in_set) {
      at += translate_group(rest, out);
    } else {
      if (in_set && rest.front() == '[') out += '\\';
      if (in_set && rest.front() == ']' && at > set_start) set_start = std::string_view::npos;
      if (!in_set && rest.front() == '[') set_start = at + (rest.starts_with("[^") ? 2 : 1);
      out += source[at++];
    }
  }
  return out;
}

// In Ruby one named group stops the others from capturing, so names become numbers. Returns the length that it read.
size_t PythonPattern::translate_group(std::string_view rest, std::string& out) {
  const bool defines = rest.starts_with("(?P<");
  const size_t end = defines ? rest.find('>') : rest.starts_with("(?P=") ? rest.find(')') : std::string_view::npos;
  if (end == std::string_view::npos) {
    if (!rest.starts_with("(?")) group_names_.emplace_back();
    out += '(';
    return 1;
  }
  const std::string_view name = rest.substr(4, end - 4);
  if (defines) group_names_.emplace_back(name);
  out += defines ? "(" : fmt::format("\\k<{}>", group_named(name));
  return end + 1;
}

size_t PythonPattern::group_named(std::string_view name) const {
  for (size_t number = 0; number < group_names_.size() && !name.empty(); ++number) {
    if (name == group_names_[number] || name == std::to_string(number)) return number;
  }
  throw Error("regex-no-group", "the regular expression has no group '{}'", name);
}

std::string PythonPattern::expand(const Match& match, std::string_view replacement) const {
  return Regex::get(R"(\\(?:([1-9]\d?)|g<(\w+)>))").replace(replacement, true, [&](std::string& out, const Match& use) {
    out += match.group(group_named(use.group(1).value_or(use.group(2).value_or("")))).value_or("");
  });
}

}  // namespace bunraku
