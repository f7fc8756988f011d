#include "agent/run_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "support/error.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// After a reboot the id may belong to anything, so the process must also look like one of ours.
bool is_agent_process(int64_t id) {
  const std::string command = read_file_if_present(fmt::format("/proc/{}/cmdline", id)).value_or("");
  return id == getpid() || contains(command, "puppet") || contains(command, "bunraku");
}

}  // namespace

RunLock::RunLock(std::string path) : path_(std::move(path)) {
  const std::string folder(parent_path(path_));
  make_directories(folder);
  // Two runs that find the same stale lock must not both take it over.
  const Descriptor turn(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!turn || flock(turn.get(), LOCK_EX) != 0) throw system_failure("lock", folder);
  const int64_t holder = leading_integer(read_file_if_present(path_).value_or("")).value_or(0);
  if (holder > 0 && is_agent_process(holder)) {
    throw Error("run-locked", "another run is in progress: process {} holds {}", holder, path_);
  }
  write_file_atomically(path_, std::to_string(getpid()));
}

RunLock::~RunLock() { unlink(path_.c_str()); }

}  // namespace bunraku
