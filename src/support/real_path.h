#pragma once

#include <climits>
#include <cstdlib>
#include <optional>
#include <string>
#include "support/error.h"

namespace bunraku {

/// Absolute, with every link resolved. Nothing if the path leads nowhere that this process can see.
inline std::optional<std::string> real_path_of(const std::string& path) {
  char resolved[PATH_MAX];
  return realpath(path.c_str(), resolved) != nullptr ? std::optional<std::string>(resolved) : std::nullopt;
}

/// The same, but throws a `system_failure` that says we cannot `action` the path.
inline std::string require_real_path(const std::string& path, std::string_view action = "resolve") {
  if (std::optional<std::string> real = real_path_of(path)) return std::move(*real);
  throw system_failure(action, path);
}

/// Whether `path` is `directory` or is below it, by the strings alone.
inline bool is_within(std::string_view path, std::string_view directory) {
  return path.starts_with(directory) &&
         (path.size() == directory.size() || directory.ends_with('/') || path[directory.size()] == '/');
}

}  // namespace bunraku
