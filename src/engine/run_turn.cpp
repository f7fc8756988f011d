#include "engine/run_turn.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "engine/signals.h"
#include "environment/settings.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process_status.h"

namespace bunraku {
namespace {

/// A run must be able to repair a full or read-only disk. It will say that it cannot keep its records there.
Descriptor open_turn_file(const std::string& path) {
  try {
    make_parent_directories(path);
    // Whoever can read the file can lock it, and so hold up every run.
    return open_file(path, O_RDWR | O_CREAT | O_NOFOLLOW, "open", S_IRUSR | S_IWUSR);
  } catch (const Error& error) {
    log::warning("Cannot take turns with other runs: " + error.message());
    return Descriptor();
  }
}

}  // namespace

// A run holds the byte whose offset is the number of runs that it is nested in. To begin, it needs all later bytes
// too, so that it waits for a nested run that has outlived its parent.
RunTurn::RunTurn(const Settings& settings) {
  const std::string path = join_path(settings.string("statedir"), ".turn");
  file_ = open_turn_file(path);
  if (!file_) return;
  off_t depth = 0;
  while (const std::optional<LockHolder> holder = lock_for_process(file_, path, depth)) {
    if (holder->start < depth || !is_ancestor(holder->process)) {
      throw Error(errors::kRunLocked, "another run is in progress: process {} holds {}", holder->process, path);
    }
    depth = holder->start + 1;
  }
  unlock_from(file_, path, depth + 1);
}

RunTurn RunTurn::wait(const Settings& settings) {
  constexpr double kPause = 0.05;
  const Stopwatch waited;
  for (bool first = true;; first = false) {
    try {
      return RunTurn(settings);
    } catch (const Error& error) {
      if (error.name() != errors::kRunLocked) throw;
      const std::string_view setting = settings.given("maxwaitforlock") ? "maxwaitforlock" : "runtimeout";
      const auto limit = static_cast<double>(settings.integer(setting));
      if (waited.seconds() >= limit && (limit > 0 || setting != "runtimeout")) {
        throw Error("run-turn-timeout", "gave up after {} seconds ({}), since {}", limit, setting, error.message());
      }
      if (first) log::notice("Waiting, since " + error.message());
    }
    engine::pause_for(kPause);
  }
}

}  // namespace bunraku
