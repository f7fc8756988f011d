#include "agent/agent_run.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "agent/agent_state.h"
#include "agent/child_run.h"
#include "agent/environment_run.h"
#include "pipeline/run_lock.h"
#include "pipeline/run_turn.h"
#include "support/memory_file.h"
#include "value/json.h"

namespace bunraku::remote {
namespace {

constexpr int kSwitchingStatus = 75;

/// Carries the next environment and the log so far from one attempt's process to the next.
class RestartState {
 public:
  RestartState() : file_(memory_file()) {}

  void write(const RunProgress& progress) const {
    Array items{Value::string(progress.environment)};
    for (const auto& [entry, time] : progress.logs) {
      items.push_back(
          Value::array({Value::integer(static_cast<int64_t>(entry.level)), Value::string(entry.source),
                        Value::string(entry.message), Value::integer(time.tv_sec), Value::integer(time.tv_nsec)}));
    }
    write_all(file_.get(), to_lossy_json(Value::array(std::move(items))), "the state of the run");
  }

  void read(RunProgress& progress) const {
    lseek(file_.get(), 0, SEEK_SET);
    const Value items = parse_json(read_all(file_.get(), "the state of the run"));
    progress.logs.clear();
    for (const Value& item : items.as_array()) {
      if (item.is_string()) {
        progress.environment = item.as_string();
        continue;
      }
      const Array& line = item.as_array();
      progress.logs.push_back({{.level = static_cast<log::Level>(line[0].as_integer()),
                                .source = std::string(line[1].as_string()),
                                .message = std::string(line[2].as_string())},
                               {line[3].as_integer(), line[4].as_integer()}});
    }
  }

 private:
  Descriptor file_;
};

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
    const RestartState handover;
    const auto work = [&]() -> int {
      EnvironmentRun attempt(settings, progress);
      const std::optional<int> status = attempt.run();
      if (!status) handover.write(progress);
      end_child(status.value_or(kSwitchingStatus));
    };
    const ChildOutcome outcome = run_in_child(work, limit > 0 ? std::max(limit - stopwatch.seconds(), 1.0) : 0);
    const bool reported = outcome.signal == 0 && outcome.status != kSwitchingStatus;
    if (outcome.timed_out) {
      const std::string reason = fmt::format(
          "Execution of Puppet configuration client did not complete within {} seconds and was terminated.", limit);
      if (!reported) return fail_run(settings, progress, reason);
      log::error(reason);
      return 1;
    }
    if (reported) return outcome.status;
    if (outcome.stopped) return 1;
    if (outcome.signal != 0) {
      return fail_run(settings, progress, fmt::format("The run's process died: {}", strsignal(outcome.signal)));
    }
    handover.read(progress);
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
    if (error.name() != "run-locked") {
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
  const int64_t seconds = arc4random() % (settings.integer("splaylimit") + 1);
  log::info(fmt::format("Sleeping for {} seconds (splay is enabled)", seconds));
  return seconds;
}

}  // namespace bunraku::remote
