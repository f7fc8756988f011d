#pragma once

#include <string_view>

#include "server/configuration.h"
#include "support/files.h"

namespace bunraku::server {

/// The directory in which the workers of one environment cache its compiled Ruby. Call it as root, before confinement.
///
/// A cache holds code, and all workers have one account. So each environment's lies within root's own, where the
/// account cannot reach it by any path, and a worker has only this descriptor. It is closed if the workers are to have
/// no cache: without root, nothing would keep them out of one another's.
///
/// An environment's very first worker has none either. It would find nothing, filling the cache would add a fifth to
/// its first catalog, and a branch may never have a second worker.
Descriptor open_worker_cache(const Configuration& configuration, std::string_view environment);

}  // namespace bunraku::server
