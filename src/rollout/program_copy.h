#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "transport/files.h"

namespace bunraku::rollout {

/// PROGRAM PROTOCOL SYSTEM DIGEST [FLAG...]: becomes `bunraku receive`. If PROGRAM is empty and the node has none that
/// speaks PROTOCOL, nor the copy of DIGEST, the script says "wants_program" and unpacks a `ProgramCopy`.
extern const std::string_view kReceiveScript;

/// This program with its Ruby and the libraries that a system is unlikely to have, laid out as an installation, for a
/// node that has no bunraku.
class ProgramCopy {
 public:
  /// Reads every file, for the digest.
  ProgramCopy();

  /// Changes with any of the files.
  const std::string& digest() const { return digest_; }
  /// As `uname -sm` prints it.
  static std::string system();
  const std::vector<transport::ArchiveEntry>& files() const { return files_; }

 private:
  std::vector<transport::ArchiveEntry> files_;
  std::string digest_;
};

/// Undoes what let a copy find its libraries, so that the commands of a run do not see it.
void forget_copied_libraries();

}  // namespace bunraku::rollout
