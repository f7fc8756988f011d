#include "deploy/release.h"

#include <algorithm>

#include "environment/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "value/semver.h"

namespace bunraku {
namespace {

/// `~> 1.2` lets the last number given grow: it is `^1.2` but for major version 0, and `~> 1.2.3` is `~1.2.3`.
std::string without_pessimistic_bounds(std::string text) {
  for (size_t start = text.find("~>"); start != std::string::npos; start = text.find("~>")) {
    const size_t first = std::min(text.find_first_not_of(' ', start + 2), text.size());
    const size_t end = std::min(text.find(' ', first), text.size());
    const std::string version = text.substr(first, end - first);
    const std::vector<std::string_view> numbers = split(version, ".");
    text.replace(start, end - start,
                 numbers.size() == 2 ? fmt::format(">={}.0 {}.x", version, numbers[0]) : "~" + version);
  }
  return text;
}

}  // namespace

std::string short_module_name(std::string_view title) {
  return std::string(title.substr(title.find_first_of("-/") + 1));
}

std::optional<VersionRange> VersionRange::parse(std::string_view text) {
  VersionRange range;
  if (trim(text).empty()) return range;
  try {
    range.range_ = SemVerRange::parse(without_pessimistic_bounds(replace_all(trim(text), ",", " ")));
  } catch (const Error&) {
    return std::nullopt;
  }
  return range;
}

bool VersionRange::includes(std::string_view version) const {
  const std::optional<SemanticVersion> parsed = SemanticVersion::parse(version);
  return parsed && (range_.is_undef() || range_.as<SemVerRange>().includes(*parsed));
}

Release Release::from_metadata(const Value& metadata) {
  Release release{replace_all(metadata.get("name").string_or(), "/", "-"), metadata.get("version").string_or(), {}};
  for (const Value& entry : metadata.get("dependencies").array_or_empty()) {
    std::string range = entry.get("version_requirement").string_or();
    if (range.empty()) range = entry.get("version_range").string_or();
    release.dependencies.push_back({replace_all(entry.get("name").string_or(), "/", "-"), std::move(range)});
  }
  return release;
}

Release Release::in_directory(const std::string& directory) {
  return from_metadata(Module(std::string(base_name(directory)), directory).metadata());
}

}  // namespace bunraku
