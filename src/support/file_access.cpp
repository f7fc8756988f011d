#include "support/file_access.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "support/input_log.h"
#include "support/path_map.h"
#include "support/path_redirect.h"

namespace bunraku {
namespace {

/// The outermost directory on the way to `path` that this process may not enter. Empty if a link leads to it.
std::string closed_directory_above(const std::string& path) {
  for (size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    std::string directory = path.substr(0, slash);
    if (faccessat(AT_FDCWD, directory.c_str(), X_OK, AT_EACCESS) != 0) return directory;
  }
  return "";
}

}  // namespace

std::optional<struct stat> examine_path(const std::string& path, Links links) {
  if (PathRedirect::active()) {
    return PathRedirect::access(path, [&](const std::string& location) { return examine_path(location, links); });
  }
  InputLog::note(Input::Format, path);
  struct stat status{};
  const std::string location = resolved_path(path, links);
  if (fstatat(AT_FDCWD, location.c_str(), &status, links == Links::Keep ? AT_SYMLINK_NOFOLLOW : 0) == 0) return status;
  if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG) return std::nullopt;
  const bool denied = errno == EACCES;
  Error error = system_failure("examine", path);
  if (const std::string closed = denied ? closed_directory_above(path) : ""; !closed.empty()) {
    error.note(fmt::format("that user cannot enter {}", closed));
  }
  throw std::move(error);
}

void require_readable(const std::string& path) {
  const auto readable = [](const std::string& file) {
    return faccessat(AT_FDCWD, resolved_path(file).c_str(), R_OK, AT_EACCESS) == 0;
  };
  if (!PathRedirect::access(path, readable)) throw system_failure("read", path);
}

bool is_visible(const std::string& path) { return faccessat(AT_FDCWD, path.c_str(), F_OK, AT_EACCESS) == 0; }

bool is_system_failure(const Error& error) { return error.name() == errors::kSystemCallFailed; }

}  // namespace bunraku
