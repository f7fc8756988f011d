#pragma once

#include "support/error.h"
#include "support/function_ref.h"
#include "support/log.h"

namespace bunraku::cli {

/// For commands that go on to their next file after an error: runs `step`, and logs its Error if it throws one.
inline bool attempt(FunctionRef<void()> step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    log::diagnostic(error);
    return false;
  }
}

}  // namespace bunraku::cli
