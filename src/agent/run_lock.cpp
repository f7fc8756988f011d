#include "agent/run_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "engine/clock.h"
#include "environment/settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/number_text.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// Puppet takes a lock for stale unless the name of its process ends like this.
constexpr const char* kLockingName = "bunraku-puppet";

/// In a container a lock that was left behind often names the id that the next process gets.
StringSet& locks_held() {
  static StringSet paths;
  return paths;
}

/// After a reboot the id may belong to anything, so the process must also look like one of ours.
bool is_agent_process(int64_t id) {
  const std::string command = read_file_if_present(fmt::format("/proc/{}/cmdline", id)).value_or("");
  const std::string name = read_file_if_present(fmt::format("/proc/{}/comm", id)).value_or("");
  // A process that has ended keeps its name until it is waited for, but not its command line.
  return !command.empty() && (contains(command, "puppet") || contains(command, "bunraku") || contains(name, "puppet"));
}

}  // namespace

RunLock::RunLock(std::string path) : path_(std::move(path)) {
  const std::string folder(parent_path(path_));
  make_directories(folder);
  // Two runs that find the same stale lock must not both take it over.
  const Descriptor turn(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!turn || flock(turn.get(), LOCK_EX) != 0) throw system_failure("lock", folder);
  const int64_t holder = leading_integer(read_file_if_present(path_).value_or("")).value_or(0);
  if (holder == getpid() ? locks_held().contains(path_) : holder > 0 && is_agent_process(holder)) {
    throw Error("run-locked", "another run is in progress: process {} holds {}", holder, path_);
  }
  prctl(PR_SET_NAME, kLockingName);
  write_file_atomically(path_, std::to_string(getpid()));
  locks_held().insert(path_);
}

RunLock::~RunLock() {
  locks_held().erase(path_);
  unlink(path_.c_str());
}

std::unique_ptr<RunLock> wait_for_lock(const Settings& settings, const std::string& path) {
  const engine::Stopwatch waited;
  const int64_t interval = settings.integer("waitforlock");
  while (true) {
    try {
      return std::make_unique<RunLock>(path);
    } catch (const Error& error) {
      const bool patient = interval > 0 && waited.seconds() < static_cast<double>(settings.integer("maxwaitforlock"));
      if (error.name() != "run-locked" || !patient) throw;
    }
    log::info("Another puppet instance is already running; waiting for it to finish");
    log::info(fmt::format("Will try again in {} seconds.", interval));
    engine::pause_for(static_cast<double>(interval));
  }
}

}  // namespace bunraku
