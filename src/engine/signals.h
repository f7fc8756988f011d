#pragma once

#include "support/non_copyable.h"

namespace bunraku::engine {

/// Takes SIGTERM and SIGINT, which still end the process at once. Call it before Ruby may start: Ruby keeps its hands
/// off a signal that already has a handler.
void claim_stop_signals();

/// While one exists, the first SIGTERM or SIGINT only makes `stop_requested` true. A second ends the process.
class GracefulStop : NonCopyable {
 public:
  GracefulStop();
  ~GracefulStop();
};

bool stop_requested();

/// Sleeps, but returns early if the run is told to stop.
void pause_for(double seconds);

}  // namespace bunraku::engine
