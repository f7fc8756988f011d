#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "environment/settings.h"
#include "support/digest.h"
#include "transport/files.h"

namespace bunraku::rollout {

/// PROGRAM PROTOCOL SYSTEM DIGEST [FLAG...]: becomes `bunraku receive`. If PROGRAM is empty and the node has none that
/// speaks PROTOCOL, nor the copy of DIGEST, the script says "wants_program" and unpacks a `ProgramCopy`.
extern const std::string_view kReceiveScript;

/// What a node that has no bunraku is sent: the tarball that `portable_build` names, or else this program, laid out as
/// an installation. The portable build takes its runtime along, and any other the libraries that few systems have.
class ProgramCopy {
 public:
  /// Reads the files, for the digest. Throws Error.
  explicit ProgramCopy(const Settings& settings);

  /// Changes with any of the files.
  const std::string& digest() const { return digest_; }
  /// As `uname -sm` prints it. Empty for a tarball, which may be for another processor than ours.
  const std::string& system() const { return system_; }
  const std::vector<transport::ArchiveEntry>& files() const { return files_; }

 private:
  void add(const std::string& path, const std::string& source, Digest& digest);
  void add_this_program(Digest& digest);
  void add_runtime(Digest& digest);

  std::vector<transport::ArchiveEntry> files_;
  std::string digest_;
  std::string system_;
};

/// Undoes what let a copy find its libraries, so that the commands of a run do not see it.
void forget_copied_libraries();

}  // namespace bunraku::rollout
