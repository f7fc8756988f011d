#pragma once

#include <string>

#include "client/enrolment.h"

namespace bunraku::remote {

struct RunOptions {
  std::string job_id;
  EnrolmentRetry retry;
};

/// One whole run: unless the agent is disabled it enrols, takes the run lock, and makes an attempt in a fresh process
/// for each environment that it is sent to, all within `runtimeout`. Gives the status for `--detailed-exitcodes`, or 1
/// if no catalog was applied in full. Throws Error only if the machine cannot be enrolled.
int run_agent_once(const Settings& settings, const RunOptions& options);

/// Seconds to wait before the first run: at random up to `splaylimit` if `splay` is set, and otherwise 0.
int64_t splay_seconds(const Settings& settings);

}  // namespace bunraku::remote
