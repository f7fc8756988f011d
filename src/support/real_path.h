#pragma once

#include <climits>
#include <cstdlib>
#include <optional>
#include <string>

namespace bunraku {

/// Absolute, with every link resolved. Nothing if the path leads nowhere that this process can see.
inline std::optional<std::string> real_path_of(const std::string& path) {
  char resolved[PATH_MAX];
  return realpath(path.c_str(), resolved) != nullptr ? std::optional<std::string>(resolved) : std::nullopt;
}

/// Whether `path` is `directory` or is below it, by the text alone.
inline bool is_within(std::string_view path, std::string_view directory) {
  return path.starts_with(directory) &&
         (path.size() == directory.size() || directory.ends_with('/') || path[directory.size()] == '/');
}

}  // namespace bunraku
