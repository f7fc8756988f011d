#pragma once

#include <memory>
#include <optional>
#include <string>

#include "support/files.h"
#include "support/non_copyable.h"

namespace bunraku {

class Settings;

/// Keeps two agent runs apart: Puppet's agent_catalog_run.lock, a file that holds the id of the running process.
/// As in Puppet, `apply` neither takes it nor heeds it; a RunTurn keeps it apart from our other runs.
class RunLock : NonCopyable {
 public:
  /// Takes over a lock whose process has gone. Throws Error "run-locked" if a Puppet or bunraku process holds it.
  explicit RunLock(std::string path);
  ~RunLock();

 private:
  std::string path_;
  Descriptor file_;
};

/// Tries again every `waitforlock` seconds, unless that is 0, until `maxwaitforlock` has passed.
std::unique_ptr<RunLock> wait_for_lock(const Settings& settings, const std::string& path);

/// Writes Puppet's agent_disabled.lock, which rollouts heed too. A reason that was given before stays.
void disable_agent(const Settings& settings, std::string_view reason);
void enable_agent(const Settings& settings);
/// Nothing unless the agent is disabled.
std::optional<std::string> reason_for_disabling(const Settings& settings);

}  // namespace bunraku
