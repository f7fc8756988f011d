#pragma once

#include <sys/stat.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace bunraku::engine {

class Run;

using FileStatus = struct stat;

/// Ruby's name for the kind of a file: "file", "directory", "link", "fifo" and so on.
std::string_view kind_name(const FileStatus& status);
bool same_file(const FileStatus& a, const FileStatus& b);

/// Which symbolic links a path may lead through.
///
/// Root does not follow a link that another user could have planted: one that is theirs, in a directory that they can
/// write, and leads to something that is not theirs.
struct LinkRules {
  /// Whether a link at the end of the path is followed too.
  bool follow_last = false;
  /// Follows every link: for trees whose code we run anyway.
  bool trusted = false;
  /// No link is followed among the names from this offset in the path on, which a recursion has found.
  size_t sealed_from = std::string::npos;
  /// If given, links that its catalog declares count as our own.
  Run* run = nullptr;
};

/// A name in a directory that is held open, so that nobody can redirect it by changing the path afterwards.
/// No member follows a link at that name. All throw Error if the system refuses.
class PathHandle {
 public:
  /// Nothing if the directory that would hold the absolute `path` does not exist. Throws Error at a planted link.
  static std::optional<PathHandle> find(const std::string& path, const LinkRules& rules);
  /// The same, but a missing directory is an error.
  static PathHandle require(const std::string& path, const LinkRules& rules);

  PathHandle(std::shared_ptr<const Descriptor> directory, std::string name, std::string path)
      : directory_(std::move(directory)), name_(std::move(name)), path_(std::move(path)) {}

  int directory() const { return directory_->get(); }
  const char* name() const { return name_.c_str(); }
  /// As it was asked for: for messages.
  const std::string& path() const { return path_; }
  /// A path for other programs and libraries that leads here through the open directory.
  std::string pinned_path() const;
  PathHandle sibling(std::string_view name) const;
  /// A name inside this directory.
  PathHandle child(std::string_view name) const;
  /// Everything in this directory, sorted by name.
  std::vector<PathHandle> children() const;

  /// Nothing if there is no such name.
  std::optional<FileStatus> status() const;
  std::string link_target() const;
  /// Whatever is there, never waiting for a pipe. On failure, no descriptor, with errno set.
  Descriptor try_open(int flags, mode_t mode = 0) const;
  /// For reading. It must be a regular file.
  Descriptor open_file() const;

  /// -1 leaves an id as it is.
  void set_owner(uid_t user, gid_t group) const;
  void set_mode(mode_t mode) const;
  /// With exactly `mode`, or without one as the umask allows.
  void make_directory(std::optional<mode_t> mode) const;
  /// Makes a link, replacing any file or link in one step.
  void make_link(const std::string& target) const;
  /// Removes it, and if it is a directory all that it holds.
  void remove() const;

 private:
  std::shared_ptr<const Descriptor> open_directory() const;

  std::shared_ptr<const Descriptor> directory_;
  std::string name_;
  std::string path_;
};

constexpr std::string_view kStagingPrefix = ".bunraku-";

/// The name beside `handle` under which its replacement is prepared. It is the same in every run, so that what a
/// killed run left is found again; it is hidden, and needs no quoting in a shell.
std::string staging_name(const PathHandle& handle);

}  // namespace bunraku::engine
