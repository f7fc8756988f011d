#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "engine/files/overwrite.h"
#include "engine/files/staged_file.h"

namespace bunraku::engine {

/// Lets code that means to write a file in place write a draft instead, so that the file is whole, old or new.
///
/// The draft takes the file's place by a rename if nothing else would change by that. Otherwise it is copied into the
/// file by an `Overwrite`. All members throw Error if the system refuses.
class Rewrite {
 public:
  struct Options {
    /// As for open(2). Only O_CREAT and O_NOFOLLOW count.
    int flags = 0;
    /// For a new file, before the umask.
    mode_t mode = 0;
    /// How much of the old contents the draft starts with.
    uint64_t kept_bytes = 0;
    /// Whether a file that may not be written may still be replaced.
    bool overrides_mode = false;
  };

  /// Null if `path` must be opened in the usual way: if it is no plain file that holds data, or if opening it fails.
  static std::unique_ptr<Rewrite> begin(Run& run, const std::string& path, const Options& options);
  Rewrite(Run& run, const PathHandle& handle);

  /// These make an open descriptor refer to the draft, or to the file, at the offset that it had.
  void attach_to_draft(int fd) const;
  void attach_to_file(int fd) const;
  /// Whether the draft holds the placeholder of a Sensitive value, and the file does not.
  bool adds_placeholder() const;
  /// Shows others the draft so far, which `abandon` or the next run can still undo.
  void expose();
  void commit();
  void abandon();

 private:
  bool stage(mode_t mode);
  bool start_from(const Descriptor& file, uint64_t kept_bytes);
  FileStatus draft_status() const;
  FileStatus wanted_status(const std::optional<FileStatus>& file) const;
  bool was_written_by_others(const FileStatus& file) const;
  bool replace(const std::optional<FileStatus>& file);
  void overwrite(bool complete);

  PathHandle handle_;
  Overwrite overwrite_;
  std::optional<StagedFile> staged_;  ///< Without it, the draft is in memory.
  Descriptor draft_;
  std::optional<FileStatus> file_at_start_;
  FileStatus draft_at_start_{};
};

}  // namespace bunraku::engine
