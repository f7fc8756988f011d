#pragma once

#include "specs/suite.h"
#include "support/function_ref.h"

namespace bunraku::specs {

/// Runs the suite, and then after each edit the spec files that read what changed, until the process is interrupted.
/// Each run has a process of its own, since Ruby cannot unload a module; `prepare` is called there.
[[noreturn]] void watch_suite(FunctionRef<Suite()> prepare);

}  // namespace bunraku::specs
