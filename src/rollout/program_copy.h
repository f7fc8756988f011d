#pragma once

#include <string>
#include <vector>

#include "rollout/channel.h"

namespace bunraku::rollout {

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
  /// A line with a size, and a tar archive of that size.
  void send(Channel& channel) const;

 private:
  struct Part {
    std::string path;
    std::string source;
    int64_t size = 0;
  };

  void add(std::string path, std::string source);

  std::vector<Part> parts_;
  std::string digest_;
};

/// Undoes what let a copy find its libraries, so that the commands of a run do not see it.
void forget_copied_libraries();

}  // namespace bunraku::rollout
