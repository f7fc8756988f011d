#pragma once

#include <optional>
#include <string>
#include <vector>

#include "classify/resolver.h"

namespace bunraku::inventory {

/// Answers queries. Each node's exports are evaluated once, and each answer too, until a file changes; those that
/// rest on facts last only for a round of the storage.
class Peers {
 public:
  explicit Peers(Storage& storage) : storage_(storage) {}

  /// The node that asks. Its own exports are evaluated with its own facts, and the others' with those saved.
  struct QueryingNode {
    std::string_view name;
    FactsOnDemand facts;
    SavedFacts* saved = nullptr;
    bool facts_were_read = false;
  };

  Ref<const Item> answer(const Query& query, const std::string& environment, const Array& operands,
                         QueryingNode& querying);

 private:
  struct Peer {
    Value name;
    std::optional<std::string> environment;  ///< Nothing until it is needed.
    bool unreadable = false;
    bool evaluated = false;
    bool reads_facts = false;
    Value exports;  ///< Undef if its classes depend on facts, and there are none.
    std::vector<Resolver::Failure> failures;
  };

  struct Answer {
    Ref<const Item> item;
    bool reads_facts = false;
  };

  void catch_up();
  bool is_in_reach(Peer& peer, const Query& query, const std::string& environment);
  const Peer& evaluated(Peer& peer, SavedFacts* saved);
  void evaluate(Peer& peer, FactsOnDemand facts);
  static bool takes_part(const Peer& peer, const Query& query);
  Answer gather(const Query& query, const std::string& environment, const Array& operands, SavedFacts* saved,
                const Peer* own);
  std::optional<Peer> own_version(QueryingNode& querying);

  Storage& storage_;
  uint64_t round_ = 0;
  std::optional<uint64_t> edition_;
  std::vector<Peer> peers_;
  StringMap<size_t> positions_;
  StringMap<Answer> answers_;
};

}  // namespace bunraku::inventory
