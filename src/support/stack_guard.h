#pragma once

namespace bunraku {

/// Throws Error when little of the thread's stack is left. Every function that recurses as deep as its input says
/// calls this, so that runaway recursion is an error and not a crash.
void check_stack();

}  // namespace bunraku
