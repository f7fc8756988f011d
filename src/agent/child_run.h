#pragma once

#include "support/function_ref.h"

namespace bunraku::remote {

struct ChildOutcome {
  int status = 0;
  int signal = 0;  ///< The signal that ended it, if one did.
  bool timed_out = false;
  /// Whether we were told to stop meanwhile.
  bool stopped = false;
};

/// Runs `work` in a forked copy of this process, which dies with us, and waits for it. SIGTERM and SIGINT are passed on
/// as a request to stop, and a second one kills it. After `time_limit` seconds, unless that is 0, it is asked to stop
/// and soon killed. What `work` throws is logged, and its status is then 1.
ChildOutcome run_in_child(FunctionRef<int()> work, double time_limit = 0);

/// Ends a child there and then, sparing the destructors of everything in scope.
[[noreturn]] void end_child(int status);

}  // namespace bunraku::remote
