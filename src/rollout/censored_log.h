#pragma once

#include <vector>

#include "support/function_ref.h"
#include "support/log.h"
#include "value/value.h"

namespace bunraku::rollout {

/// Logs a node's `entries` as `censor` leaves them when they are the logs of its `report`. A node cannot tell a
/// decrypted eyaml value from any other string, and what a controller prints is often kept by a CI job.
void write_censored_log(std::vector<log::Entry> entries, Hash report, FunctionRef<Value(const Value&)> censor);

}  // namespace bunraku::rollout
