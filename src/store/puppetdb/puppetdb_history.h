#pragma once

#include <memory>

#include "store/health/run_history.h"
#include "store/store.h"

namespace bunraku {

/// The history of runs through `store`'s queries alone. No query can look into logs, so a run that only logged errors
/// has the state that its `status` gives, except in `report`.
std::unique_ptr<health::RunHistory> history_by_queries(Store& store);

}  // namespace bunraku
