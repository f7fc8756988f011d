#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bunraku {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

struct WriteOptions {
  /// For root: the file keeps its owner and group, or if it is new gets those of its directory.
  bool keep_owner = false;
  /// Also waits for the directory, so that a power cut cannot bring the old file back.
  bool sync_directory = false;
};

// These follow links, and throw Error naming the path when the system refuses. `name` is for that message.
/// `open`, with O_CLOEXEC. The error says that we cannot `action` the path.
Descriptor open_file(const std::string& path, int flags, std::string_view action, mode_t mode = 0666);
struct stat open_file_status(int fd, std::string_view action, std::string_view name);
std::string read_all(int fd, std::string_view name);
void write_all(int fd, std::string_view bytes, std::string_view name);
std::string read_file(const std::string& path);
/// Nothing if the file is absent.
std::optional<std::string> read_file_if_present(const std::string& path);
/// For files that people write: drops a UTF-8 byte order mark and refuses UTF-16 by name.
std::string read_text_file(const std::string& path);
/// Writes a temporary file, syncs and renames it, so that `path` is whole, old or new, whatever happens.
void write_file_atomically(const std::string& path, std::string_view bytes, mode_t mode = 0644,
                           WriteOptions options = {});
/// Closed, with the reason in errno, if it cannot be opened.
Descriptor open_directory(const std::string& path);
/// Waits until the names in a directory are on disk, unless its file system has no way to.
void sync_directory(const std::string& path);
void make_directories(const std::string& path, mode_t mode = 0755);

void make_parent_directories(std::string_view path);
/// False if it was absent. A link is removed itself.
bool remove_file(const std::string& path);
bool path_exists(const std::string& path);
bool is_file(const std::string& path);
bool is_directory(const std::string& path);
/// The names in a directory, sorted by bytes; none if it is absent.
std::vector<std::string> list_directory(const std::string& path);

/// A file that is in no directory and needs no disk, open at its start. As a child's input, it can neither block nor
/// signal us if the child reads little of it. Throws Error.
Descriptor memory_file(std::string_view bytes = {});

// These work on the string alone.
std::string join_path(std::string_view directory, std::string_view name);
std::string_view parent_path(std::string_view path);
std::string_view base_name(std::string_view path);
/// Absolute, without `.`, `..` or doubled slashes. A relative path starts from `base`, or the working directory.
std::string absolute_path(std::string_view path, std::string_view base = "");

/// Whether `path` is `directory` or is below it.
bool is_within(std::string_view path, std::string_view directory);

/// Absolute, with every link resolved. Nothing if the path leads nowhere that this process can see.
std::optional<std::string> real_path_of(const std::string& path);
/// The same, but throws a `system_failure` that says we cannot `action` the path.
std::string require_real_path(const std::string& path, std::string_view action = "resolve");
/// The running program, with links resolved.
std::string program_path();

}  // namespace bunraku
