#include "engine/run_lock.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tuple>

#include "engine/signals.h"
#include "environment/settings.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/files.h"
#include "support/log.h"
#include "support/number_text.h"
#include "support/process_status.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku {
namespace {

constexpr std::string_view kReasonKey = "disabled_message";

/// Puppet takes a lock for stale unless the name of its process ends like this.
constexpr const char* kLockingName = "bunraku-puppet";

/// In a container a lock that was left behind often names the id that the next process gets.
StringSet& locks_held() {
  static StringSet paths;
  return paths;
}

/// Our own processes also hold a record lock on the file. Of Puppet's there is only the id, which may have been reused.
bool holder_is_alive(const std::string& path, pid_t id) {
  constexpr time_t kRounding = 2;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat written{};
  if (!file || fstat(file.get(), &written) != 0) return false;
  if (find_lock_holder(file, path).value_or(LockHolder()).process == id) return true;
  const std::optional<ProcessStatus> process = ProcessStatus::of(id);
  if (!process || process->started > written.st_mtime + kRounding) return false;
  return process->name.ends_with("puppet") || (contains(process->name, "ruby") && contains(process->command, "puppet"));
}

}  // namespace

RunLock::RunLock(std::string path) : path_(std::move(path)) {
  const std::string directory(parent_path(path_));
  make_directories(directory);
  // Two runs that find the same stale lock must not both take it over.
  const Descriptor turn = lock_directory(directory);
  const auto holder = static_cast<pid_t>(leading_integer(read_file_if_present(path_).value_or("")).value_or(0));
  if (holder == getpid() ? locks_held().contains(path_) : holder > 0 && holder_is_alive(path_, holder)) {
    throw Error(errors::kRunLocked, "another run is in progress: process {} holds {}", holder, path_);
  }
  prctl(PR_SET_NAME, kLockingName);
  write_file_atomically(path_, std::to_string(getpid()));
  file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  // Any reader of the file can stand in the way of this. The id then counts as one of Puppet's does.
  std::ignore = lock_for_process(file_, path_);
  locks_held().insert(path_);
}

RunLock::~RunLock() {
  locks_held().erase(path_);
  unlink(path_.c_str());
}

std::unique_ptr<RunLock> wait_for_lock(const Settings& settings, const std::string& path) {
  const Stopwatch waited;
  const int64_t interval = settings.integer("waitforlock");
  while (true) {
    try {
      return std::make_unique<RunLock>(path);
    } catch (const Error& error) {
      const bool may_wait = interval > 0 && waited.seconds() < static_cast<double>(settings.integer("maxwaitforlock"));
      if (error.name() != errors::kRunLocked || !may_wait) throw;
    }
    log::info("Another puppet instance is already running; waiting for it to finish");
    log::info(fmt::format("Will try again in {} seconds.", interval));
    engine::pause_for(static_cast<double>(interval));
  }
}

void disable_agent(const Settings& settings, std::string_view reason) {
  const std::string path = settings.string("agent_disabled_lockfile");
  log::notice("Disabling Puppet.");
  if (path_exists(path)) return;
  Hash data{{kReasonKey, Value::string(reason)}};
  make_parent_directories(path);
  write_file_atomically(path, to_lossy_json(Value::hash(std::move(data))));
}

void enable_agent(const Settings& settings) {
  const std::string path = settings.string("agent_disabled_lockfile");
  log::notice("Enabling Puppet.");
  remove_file(path);
}

std::optional<std::string> reason_for_disabling(const Settings& settings) {
  const std::optional<std::string> contents = read_file_if_present(settings.string("agent_disabled_lockfile"));
  if (!contents) return std::nullopt;
  try {
    return parse_json(*contents).get(kReasonKey).string_or();
  } catch (const Error&) {
    // Someone made the file by hand, and it counts all the same.
    return std::string(trim(*contents));
  }
}

}  // namespace bunraku
