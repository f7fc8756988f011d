#include "agent/agent_run.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <random>

#include "agent/child_run.h"
#include "agent/environment_run.h"
#include "engine/run_lock.h"
#include "engine/run_turn.h"
#include "support/files.h"
#include "support/packing.h"

namespace bunraku::remote {
namespace {

constexpr int kSwitchingStatus = 75;

auto log_line_members(auto& line) { return std::tie(line.entry, line.time.tv_sec, line.time.tv_nsec); }

/// The next environment and the log so far go from one attempt's process to the next through `file`.
void save_progress(const Descriptor& file, const RunProgress& progress) {
  std::string bytes = packed(progress.environment);
  for (const engine::Report::LogLine& line : progress.logs) pack(bytes, log_line_members(line));
  write_all(file.get(), bytes, "the state of the run");
}

void load_progress(const Descriptor& file, RunProgress& progress) {
  lseek(file.get(), 0, SEEK_SET);
  const std::string bytes = read_all(file.get(), "the state of the run");
  Unpacker in(bytes);
  in.read(progress.environment);
  for (progress.logs.clear(); !in.done();) in.read(log_line_members(progress.logs.emplace_back()));
}

bool is_disabled(const Settings& settings) {
  const std::optional<std::string> reason = reason_for_disabling(settings);
  if (!reason) return false;
  log::notice(
      fmt::format("Skipping run of Puppet configuration client; administratively disabled (Reason: '{}');\n"
                  "Use 'puppet agent --enable' to re-enable.",
                  *reason));
  return true;
}

/// The server hears of a run even if its process did not live to tell.
int fail_run(const Settings& settings, RunProgress& progress, const std::string& reason) {
  constexpr double kReportSeconds = 120;
  run_in_child(
      [&] {
        EnvironmentRun(settings, progress).report_failure(reason);
        return 0;
      },
      kReportSeconds);
  return 1;
}

int make_attempts(const Settings& settings, RunProgress& progress) {
  constexpr int kMostAttempts = 5;
  const Stopwatch stopwatch;
  const auto limit = static_cast<double>(settings.integer("runtimeout"));
  for (int count = 0; count < kMostAttempts; ++count) {
    const Descriptor saved = memory_file();
    const auto work = [&]() -> int {
      EnvironmentRun attempt(settings, progress);
      const std::optional<int> status = attempt.run();
      if (!status) save_progress(saved, progress);
      end_process(status.value_or(kSwitchingStatus));
    };
    const ChildOutcome outcome = run_in_child(work, limit > 0 ? std::max(limit - stopwatch.seconds(), 1.0) : 0);
    const bool reported = outcome.exit.signal == 0 && outcome.exit.status != kSwitchingStatus;
    if (outcome.timed_out) {
      const std::string reason = fmt::format(
          "Execution of Puppet configuration client did not complete within {} seconds and was terminated.", limit);
      if (!reported) return fail_run(settings, progress, reason);
      log::error(reason);
      return 1;
    }
    if (reported) return outcome.exit.status;
    if (outcome.stopped) return 1;
    if (outcome.exit.signal != 0) {
      return fail_run(settings, progress, fmt::format("The run's process died: {}", strsignal(outcome.exit.signal)));
    }
    load_progress(saved, progress);
  }
  return fail_run(settings, progress,
                  fmt::format("Catalog environment didn't stabilize after {} fetches, aborting run", kMostAttempts));
}

}  // namespace

int run_agent_once(const Settings& settings, const RunOptions& options) {
  if (is_disabled(settings)) return 1;
  ensure_enrolled(settings, options.retry);
  const std::string lock_path = settings.string("agent_catalog_run_lockfile");
  try {
    const std::unique_ptr<RunLock> lock = wait_for_lock(settings, lock_path);
    const RunTurn turn = RunTurn::wait(settings);
    // Waiting for a certificate or for the lock may have taken long.
    if (is_disabled(settings)) return 1;
    RunProgress progress{.transaction_uuid = new_uuid(), .job_id = options.job_id};
    return make_attempts(settings, progress);
  } catch (const Error& error) {
    if (error.name() != errors::kRunLocked) {
      log::error("Could not run Puppet configuration client: " + error.render());
    } else if (settings.integer("waitforlock") > 0) {
      log::notice("Exiting now because the maxwaitforlock timeout has been exceeded.");
    } else {
      log::notice(
          fmt::format("Run of Puppet configuration client already in progress; skipping  ({} exists)", lock_path));
    }
    return 1;
  }
}

int64_t splay_seconds(const Settings& settings) {
  if (!settings.boolean("splay")) return 0;
  const int64_t seconds = std::random_device()() % (settings.integer("splaylimit") + 1);
  log::info(fmt::format("Sleeping for {} seconds (splay is enabled)", seconds));
  return seconds;
}

}  // namespace bunraku::remote
