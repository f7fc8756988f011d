#pragma once

#include "support/child.h"

namespace bunraku::remote {

struct ChildOutcome {
  ExitStatus exit;
  bool timed_out = false;
  /// Whether we were told to stop meanwhile.
  bool stopped = false;
};

/// Runs `work` in a forked copy of this process, which dies with us, and waits for it. SIGTERM and SIGINT are passed on
/// as a request to stop, and a second one kills it. After `time_limit` seconds, unless that is 0, it is asked to stop
/// and soon killed. What `work` throws is logged, and its status is then 1.
ChildOutcome run_in_child(FunctionRef<int()> work, double time_limit = 0);

/// The same for the daemon, whose `work` runs the catalog through `run_in_child`. If SIGTERM comes from the run itself,
/// as when it restarts the agent's service, the run may be waiting for the daemon to end. It is then left to finish
/// alone, and this returns at once with `stopped`.
ChildOutcome run_for_daemon(FunctionRef<int()> work);

}  // namespace bunraku::remote
