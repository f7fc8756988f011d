#pragma once

#include "server/work/worker.h"
#include "support/function_ref.h"

namespace bunraku::server {

/// While the store is locked or down the client is told to come back, with a 503, and so keeps what it has to send.
void store_or_postpone(Worker& worker, FunctionRef<void()> write);

}  // namespace bunraku::server
