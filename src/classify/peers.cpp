#include "classify/peers.h"

#include <algorithm>

#include "classify/python_text.h"
#include "support/log.h"

namespace bunraku::inventory {

Ref<const Item> Peers::answer(const Query& query, const std::string& environment, const Array& operands,
                              QueryingNode& querying) {
  catch_up();
  const std::optional<Peer> own = own_version(querying);
  const std::string key = python_repr(Value::array(
      {Value::string(query.text), Value::string(query.all_environments ? "" : environment), Value::array(operands)}));
  const auto known = own ? answers_.end() : answers_.find(key);
  const Answer answer = known != answers_.end()
                            ? known->second
                            : gather(query, environment, operands, querying.saved, own ? &*own : nullptr);
  if (!own) answers_.emplace(key, answer);
  querying.facts_were_read = querying.facts_were_read || answer.reads_facts;
  return answer.item;
}

void Peers::catch_up() {
  if (round_ == storage_.round()) return;
  if (const uint64_t edition = storage_.edition(); edition != edition_) {
    peers_.clear();
    positions_.clear();
    answers_.clear();
    for (const Storage::File* file : storage_.nodes()) {
      positions_.emplace(file->name, peers_.size());
      peers_.push_back({.name = Value::string(file->name)});
    }
    edition_ = edition;
  }
  for (Peer& peer : peers_) {
    if (peer.unreadable) answers_.clear();
    if (peer.reads_facts || peer.unreadable) peer = {.name = peer.name};
  }
  std::erase_if(answers_, [](const auto& entry) { return entry.second.reads_facts; });
  round_ = storage_.round();
}

/// The querying node's exports, if its own facts make them differ from what others see.
std::optional<Peers::Peer> Peers::own_version(QueryingNode& querying) {
  const Peer& shared = evaluated(peers_[positions_.find(querying.name)->second], querying.saved);
  if (!shared.reads_facts) return std::nullopt;
  querying.facts_were_read = true;
  Peer own{.name = shared.name};
  evaluate(own, querying.facts);
  if (own.exports == shared.exports && own.failures.empty() && shared.failures.empty()) return std::nullopt;
  return own;
}

bool Peers::is_in_reach(Peer& peer, const Query& query, const std::string& environment) {
  if (!peer.environment && !peer.unreadable) {
    try {
      peer.environment =
          environment_of(*storage_.entity(storage_.require_node(peer.name.as_string())), storage_.config());
    } catch (const Error&) {
      if (!storage_.config().inventory_ignore_failed_node) throw;
      peer.unreadable = true;
    }
  }
  return !peer.unreadable && (query.all_environments || peer.environment == environment);
}

const Peers::Peer& Peers::evaluated(Peer& peer, SavedFacts* saved) {
  if (!peer.evaluated)
    evaluate(peer, [&] { return saved != nullptr ? saved->facts_of(peer.name.as_string()) : nullptr; });
  return peer;
}

void Peers::evaluate(Peer& peer, FactsOnDemand facts) {
  const auto refuse = [](const Query&, const std::string&, const Array&) -> Ref<const Item> {
    throw Error("inventory-nested-query", "an export that a query reads cannot itself depend on a query");
  };
  LineageContext context{.facts = facts, .ask = refuse};
  peer.failures.clear();
  try {
    const Lineage lineage = trace_lineage(storage_, storage_.require_node(peer.name.as_string()), context);
    peer.exports = Resolver(storage_.config(), lineage, context).working_exports(peer.failures);
  } catch (Error& error) {
    if (error.name() != errors::kInventoryNoFacts) {
      throw Error("inventory-query-failed", "a query needs the exports of {}", peer.name.as_string())
          .note(error.render());
    }
    peer.failures.push_back({{}, std::move(error)});
  }
  peer.reads_facts = context.facts_were_read;
  peer.evaluated = true;
}

/// Throws if an export that the query reads has failed, unless it may ignore that.
bool Peers::takes_part(const Peer& peer, const Query& query) {
  for (const auto& [path, error] : peer.failures) {
    if (!query.reads(path) || (query.ignore_errors && is_missing_reference(error))) continue;
    if (error.name() != errors::kInventoryNoFacts) {
      throw Error("inventory-query-failed", "a query needs an export of {} that fails", peer.name.as_string())
          .note(error.render());
    }
    // A node that has not yet reported must not stop those that ask about it.
    const std::string message = fmt::format("queries leave out {}, whose facts are not known", peer.name.as_string());
    log::warning_once(message, message, error.location());
    return false;
  }
  return true;
}

Peers::Answer Peers::gather(const Query& query, const std::string& environment, const Array& operands,
                            SavedFacts* saved, const Peer* own) {
  Answer answer;
  Hash selected;
  std::vector<std::string> names;
  for (Peer& listed : peers_) {
    if (!is_in_reach(listed, query, environment)) continue;
    const Peer& peer = own != nullptr && own->name == listed.name ? *own : evaluated(listed, saved);
    answer.reads_facts = answer.reads_facts || peer.reads_facts;
    if (!takes_part(peer, query) || !query.admits(peer.exports, operands)) continue;
    if (!query.selected) {
      names.emplace_back(peer.name.as_string());
    } else if (const Value* value = find_export(peer.exports, *query.selected)) {
      selected.set(peer.name, *value);
    }
  }
  std::sort(names.begin(), names.end());
  answer.item = ItemBuilder().build(query.selected ? Value::hash(std::move(selected)) : Value::strings(names), {});
  return answer;
}

}  // namespace bunraku::inventory
