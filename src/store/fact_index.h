#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "store/database.h"

// Finds the nodes that have a value at a path of their facts, without reading every node's fact.
//
// `fact_terms` has a term, which is a 64-bit hash, for each string, number and Boolean that keys alone lead to, and for
// each item of such an array. A fact that changes in every run, such as `memory`, would cost a page on disk for each of
// its terms. So a fact that has changed loses its terms and is listed in `unindexed_facts`, where a search reads it,
// until it has stayed the same for a day.
namespace bunraku {

/// A node's top-level facts, with `trusted` among them. Empty if it has none.
Hash searchable_facts(Database& database, const Value& node_id);
/// For a node whose `searchable_facts` were `before` and are now `after`.
void update_fact_index(Database& database, const Value& node_id, const Hash& before, const Hash& after);
/// Inside a `write` that has locked the node's row. The database deletes all else of a node, but cannot find its terms.
void delete_node(Database& database, const Value& node_id);

/// Indexes the facts of many nodes that have no terms yet, inside one `write`. It sorts a bounded number of terms at a
/// time, which is several times faster than a node at a time.
class FactIndexBuilder {
 public:
  explicit FactIndexBuilder(Database& database) : database_(database) {}

  void add(const Value& node_id, const Hash& facts);
  /// Writes what is still held.
  void finish();

 private:
  Database& database_;
  std::vector<std::pair<int64_t, int64_t>> rows_;
};

/// The term for `value`, spelt as it is, at `path`: a fact's name and then keys. `as_item` asks for it in an array.
/// A node can choose facts that have another's term, so a test of `trusted` must be made again on what is found.
Value fact_term(std::span<const Value> path, const Value& value, bool as_item = false);

/// The SQL for the ids of the nodes that have one of `terms`, or an unindexed fact `name` that passes `test`. All three
/// are SQL, and `test` calls the fact `scanned.value`.
std::string nodes_by_terms(std::string_view terms, std::string_view name, std::string_view test);

}  // namespace bunraku
