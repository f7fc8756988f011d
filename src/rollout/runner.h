#pragma once

#include "rollout/journal.h"
#include "rollout/view.h"

namespace bunraku::rollout {

/// Takes the schedule's nodes through their runs and checks, in order, and leaves their states in it. After SIGINT,
/// SIGTERM or SIGHUP it returns at once; runs that have begun go on to their end on their nodes.
///
/// With the setting `noop` no check is made, since nothing would have changed. `journal` may be null.
Ending run_rollout_plan(const Settings& settings, Schedule& schedule, Journal* journal, View& view);

}  // namespace bunraku::rollout
