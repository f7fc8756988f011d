#pragma once

#include "server/message.h"
#include "store/store.h"

namespace bunraku::server {

/// The facts that came with `request`, as the store takes them. `document` is in Puppet's format.
NodeFacts sent_facts(const Request& request, const Value& document, Value facts, Value trusted);
/// Logs a warning if the store keeps newer facts in their place.
void store_sent_facts(Store& store, const NodeFacts& facts);

}  // namespace bunraku::server
