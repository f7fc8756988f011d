#include "support/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include <sys/mman.h>
#include <memory>
#include "support/error.h"
#include "support/file_access.h"
#include "support/file_trace.h"
#include "support/path_map.h"
#include "support/path_redirect.h"
#include "support/saved_text.h"
#include "support/text.h"

namespace bunraku {
namespace {

bool errno_means_absent() { return errno == ENOENT || errno == ENOTDIR; }

mode_t format_of(const std::string& path) {
  if (PathRedirect::active()) return PathRedirect::access(path, format_of);
  const auto status = examine_path(path);
  const mode_t format = status ? status->st_mode & S_IFMT : 0;
  FileTrace::note_format(path, format);
  return format;
}

std::string working_directory() {
  char buffer[PATH_MAX];
  if (getcwd(buffer, sizeof buffer) == nullptr) throw system_failure("find", "the working directory");
  return buffer;
}

/// Parsed, a file takes ten or more times its size.
constexpr size_t kLargestInput = size_t{256} << 20;

Error input_too_large(std::string_view name) {
  return {"file-too-large", "cannot read {}: it is larger than {} MiB", name, kLargestInput >> 20};
}

/// 0 for a pipe or a device.
size_t stated_size(int fd) {
  struct stat status{};
  return fstat(fd, &status) == 0 ? status.st_size : 0;
}

Descriptor open_if_present(const std::string& path) {
  if (PathRedirect::active()) return PathRedirect::access(path, open_if_present);
  FileTrace::note_read(path);
  Descriptor file(open(resolved_path(path).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && !errno_means_absent()) throw system_failure("read", path);
  return file;
}

Descriptor open_to_read(const std::string& path) {
  Descriptor file = open_if_present(path);
  if (!file) throw Error("file-not-found", "cannot read {}: no such file", path);
  return file;
}

void copy_owner(int fd, const std::string& path, const std::string& directory) {
  struct stat model{};
  if ((stat(path.c_str(), &model) != 0 && stat(directory.c_str(), &model) != 0) ||
      fchown(fd, model.st_uid, model.st_gid) != 0) {
    throw system_failure("keep the owner of", path);
  }
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

Descriptor open_file(const std::string& path, int flags, std::string_view action, mode_t mode) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file) throw system_failure(action, path);
  return file;
}

struct stat open_file_status(int fd, std::string_view action, std::string_view name) {
  struct stat status{};
  if (fstat(fd, &status) != 0) throw system_failure(action, name);
  return status;
}

std::string read_all(int fd, std::string_view name) {
  std::string bytes;
  char buffer[32768];
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(fd, buffer, sizeof buffer))) {
    if (count < 0) throw system_failure("read", name);
    // A file is as large as it says, but a pipe or a device may never end.
    if (const size_t size = bytes.size() + count; size > kLargestInput && size > stated_size(fd)) {
      throw input_too_large(name);
    }
    bytes.append(buffer, count);
  }
  return bytes;
}

void write_all(int fd, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
    if (count < 0) throw system_failure("write", name);
    bytes.remove_prefix(count);
  }
}

std::optional<std::string> read_file_if_present(const std::string& path) {
  const Descriptor file = open_if_present(path);
  return file ? std::optional(read_all(file.get(), path)) : std::nullopt;
}

std::string read_file(const std::string& path) { return read_all(open_to_read(path).get(), path); }

std::string read_text_file(const std::string& path) {
  const Descriptor file = open_to_read(path);
  if (stated_size(file.get()) > kLargestInput) throw input_too_large(path);
  return saved_text(read_all(file.get(), path), path);
}

void write_file_atomically(const std::string& path, std::string_view bytes, mode_t mode, WriteOptions options) {
  const std::string directory(parent_path(path));
  std::string temporary = join_path(directory, ".bunraku-XXXXXX");
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) throw system_failure("write", path);
  try {
    write_all(file.get(), bytes, path);
    if (options.keep_owner && geteuid() == 0) copy_owner(file.get(), path, directory);
    if (fchmod(file.get(), mode) != 0 || fsync(file.get()) != 0 || rename(temporary.c_str(), path.c_str()) != 0) {
      throw system_failure("write", path);
    }
  } catch (const Error&) {
    unlink(temporary.c_str());
    throw;
  }
  if (options.sync_directory) sync_directory(directory);
}

Descriptor open_directory(const std::string& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

void sync_directory(const std::string& path) {
  const Descriptor directory = open_directory(path);
  if (!directory || (fsync(directory.get()) != 0 && errno != EINVAL)) throw system_failure("sync", path);
}

void make_directories(const std::string& path, mode_t mode) {
  if (is_directory(path)) return;
  if (const std::string parent(parent_path(path)); parent != path) make_directories(parent, 0755);
  if (mkdir(path.c_str(), mode) != 0 && !(errno == EEXIST && is_directory(path))) {
    throw system_failure("create the directory", path);
  }
}

void make_parent_directories(std::string_view path) { make_directories(std::string(parent_path(path))); }

bool remove_file(const std::string& path) {
  if (unlink(path.c_str()) == 0) return true;
  if (errno != ENOENT) throw system_failure("remove", path);
  return false;
}

bool path_exists(const std::string& path) { return format_of(path) != 0; }
bool is_file(const std::string& path) { return format_of(path) == S_IFREG; }
bool is_directory(const std::string& path) { return format_of(path) == S_IFDIR; }

std::vector<std::string> list_directory(const std::string& path) {
  if (PathRedirect::active()) return PathRedirect::access(path, list_directory);
  FileTrace::note_read(path);
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(resolved_path(path).c_str()), closedir);
  if (directory == nullptr && errno_means_absent()) return names;
  if (directory == nullptr) throw system_failure("list", path);
  for (errno = 0; const dirent* entry = readdir(directory.get()); errno = 0) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) throw system_failure("list", path);
  std::sort(names.begin(), names.end());
  return names;
}

std::string join_path(std::string_view directory, std::string_view name) {
  std::string path(directory);
  if (!path.empty() && path.back() != '/') path += '/';
  return path.append(path.empty() ? name : without_prefix(name, "/"));
}

std::string_view parent_path(std::string_view path) {
  while (path.size() > 1 && path.back() == '/') path.remove_suffix(1);
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return path.substr(0, std::max<size_t>(slash, 1));
}

std::string_view base_name(std::string_view path) {
  while (path.size() > 1 && path.back() == '/') path.remove_suffix(1);
  return path == "/" ? path : path.substr(path.rfind('/') + 1);
}

std::string absolute_path(std::string_view path, std::string_view base) {
  const std::string whole = path.starts_with('/')
                                ? std::string(path)
                                : join_path(base.empty() ? working_directory() : absolute_path(base), path);
  std::string result;
  for (const std::string_view part : split(whole, "/")) {
    if (part == "..") {
      result.resize(result.empty() ? 0 : result.rfind('/'));
    } else if (!part.empty() && part != ".") {
      result.append("/").append(part);
    }
  }
  return result.empty() ? "/" : result;
}

std::optional<std::string> real_path_of(const std::string& path) {
  char resolved[PATH_MAX];
  return realpath(path.c_str(), resolved) != nullptr ? std::optional<std::string>(resolved) : std::nullopt;
}

std::string require_real_path(const std::string& path, std::string_view action) {
  if (std::optional<std::string> real = real_path_of(path)) return std::move(*real);
  throw system_failure(action, path);
}

bool is_within(std::string_view path, std::string_view directory) {
  return path.starts_with(directory) &&
         (path.size() == directory.size() || directory.ends_with('/') || path[directory.size()] == '/');
}

std::string program_path() {
  // Asked once, since the link leads nowhere after an upgrade has replaced the file.
  static const std::string path = require_real_path("/proc/self/exe");
  return path;
}

Descriptor memory_file(std::string_view bytes) {
  Descriptor file(memfd_create("bunraku", MFD_CLOEXEC));
  if (!file) throw system_failure("create", "a file in memory");
  write_all(file.get(), bytes, "a file in memory");
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

}  // namespace bunraku
