#pragma once

#include <string>

namespace bunraku {

/// Keeps two agent runs apart: Puppet's agent_catalog_run.lock, a file that holds the id of the running process.
/// As in Puppet, `apply` neither takes it nor heeds it.
class RunLock {
 public:
  /// Takes over a lock whose process has gone. Throws Error "run-locked" if a Puppet or bunraku process holds it.
  explicit RunLock(std::string path);
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;
  ~RunLock();

 private:
  std::string path_;
};

}  // namespace bunraku
