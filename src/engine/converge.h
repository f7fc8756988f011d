#pragma once

#include "engine/pending_refreshes.h"
#include "engine/state.h"

namespace bunraku::engine {

/// Reads one resource, syncs what differs unless it is in no-op mode, and audits it. Every change and failure is
/// logged and added to `status`; the only Error that escapes is one from `PendingRefreshes::after_changes`.
void converge(Resource& resource, ResourceStatus& status, State::Entry& history, PendingRefreshes& pending);

/// Logs an error that belongs to no single property, and adds it to `status`.
void record_evaluation_failure(const Resource& resource, ResourceStatus& status, const Error& error);

}  // namespace bunraku::engine
