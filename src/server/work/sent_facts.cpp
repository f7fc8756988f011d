#include "server/work/sent_facts.h"

#include <fmt/core.h>

#include "store/facts_directory.h"
#include "support/log.h"

namespace bunraku::server {

NodeFacts sent_facts(const Request& request, const Value& document, Value facts, Value trusted) {
  return {.node = request.key,
          .environment = request.environment,
          .facts = std::move(facts),
          .trusted = std::move(trusted),
          .time = facts_timestamp(document).value_or(epoch_millis())};
}

void store_sent_facts(Store& store, const NodeFacts& facts) {
  if (store.put_facts(facts)) return;
  log::warning(
      fmt::format("Not storing the facts that {} dated {}: the store has newer ones. Is the node's clock right?",
                  facts.node, iso_time(facts.time)));
}

}  // namespace bunraku::server
