#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/files/path_handle.h"
#include "support/non_copyable.h"

namespace bunraku::engine {

/// A file's next contents, under a hidden name that only we can read until `seal`. Unless it is committed, it is
/// removed again; what a killed run leaves is removed by the next attempt on the same file.
class StagedFile : NonCopyable {
 public:
  struct Attributes {
    std::optional<uid_t> user;
    std::optional<gid_t> group;
    mode_t mode = 0;
    /// The status whose access and modification times to keep, if any.
    const FileStatus* times_of = nullptr;
    /// Whether to wait for the disk. Only a scratch file may do without.
    bool durable = true;
  };

  /// In the directory of `beside`. The umask, or the directory's default access list, applies to `mode`.
  explicit StagedFile(const PathHandle& beside, mode_t mode = S_IRUSR);
  ~StagedFile();

  const PathHandle& handle() const { return handle_; }
  /// Open for reading and writing, until `seal`.
  int descriptor() const { return writer_.get(); }
  void write(std::string_view bytes);
  /// Ends the writing, and gives it its owner and then its mode.
  void seal(const Attributes& attributes);
  /// Puts it in the place of any file or link at `destination`, in one step.
  void commit(const PathHandle& destination);

 private:
  bool create(mode_t mode);
  void remove_if_abandoned() const;

  PathHandle handle_;
  std::string shown_path_;
  Descriptor writer_;
  Descriptor lock_;  ///< Tells another run that the name is in use.
  bool committed_ = false;
};

}  // namespace bunraku::engine
