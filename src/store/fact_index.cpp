#include "store/fact_index.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "store/rows.h"
#include "support/clock.h"
#include "support/ranges.h"
#include "support/stable_hash.h"
#include "support/stack_guard.h"

namespace bunraku {
namespace {

constexpr EpochMillis kSettlingTime = 86'400'000;
/// A fact with more, such as a list of every file, stays unindexed.
constexpr size_t kMostTermsOfFact = 2000;

// A path and its value are hashed as a run of JSON texts, which can be read in only one way.
uint64_t hash_further(uint64_t hash, const Value& step) { return stable_hash(storable_json(step), hash); }

int64_t finished_term(uint64_t path, const Value& value, bool as_item) {
  const Value unsigned_zero = value == Value::floating(0) ? Value::floating(0) : value;
  return static_cast<int64_t>(hash_further(stable_hash(as_item ? "[" : "=", path), unsigned_zero));
}

void add_terms(std::vector<int64_t>& terms, uint64_t path, const Value& value, bool as_item) {
  check_stack();
  if (value.is_array()) {
    for (const Value& item : value.as_array()) add_terms(terms, path, item, true);
  } else if (!value.is_hash()) {
    if (!value.is_undef()) terms.push_back(finished_term(path, value, as_item));
  } else if (!as_item) {
    for (const auto& [key, member] : value.as_hash()) add_terms(terms, hash_further(path, key), member, false);
  }
}

/// False, adding none, if it has too many.
bool add_terms_of_fact(std::vector<int64_t>& terms, const Value& name, const Value& value) {
  const size_t earlier = terms.size();
  add_terms(terms, stable_hash(storable_json(name)), value, false);
  if (terms.size() - earlier <= kMostTermsOfFact) return true;
  terms.resize(earlier);
  return false;
}

/// A node can make up a fact that has a term of its `trusted`. Were that dropped with the fact, the node would pass a
/// negated test of what its certificate says.
void spare_terms_of_trusted(std::vector<int64_t>& dropped, const Hash& facts) {
  if (dropped.empty()) return;
  std::vector<int64_t> kept;
  add_terms_of_fact(kept, Value::string("trusted"), facts.get("trusted"));
  std::ranges::sort(kept);
  std::erase_if(dropped, [&](int64_t term) { return std::ranges::binary_search(kept, term); });
}

/// Runs `sql` with the distinct terms as a JSON array in `$1`. In order, they touch each page once.
void run_with_terms(Database& database, const std::string& sql, std::vector<int64_t> terms, const Value& node_id) {
  if (terms.empty()) return;
  std::ranges::sort(terms);
  terms.erase(std::ranges::unique(terms).begin(), terms.end());
  database.execute(sql, {json_column(Value::array(vector_of<Value>(terms, Value::integer))), node_id});
}

struct IndexChanges {
  std::vector<int64_t> dropped_terms;
  std::vector<int64_t> added_terms;
  std::vector<Database::Row> unindexed;
  Array no_longer_unindexed;
};

void write_index_changes(Database& database, const Value& node_id, IndexChanges changes) {
  run_with_terms(database,
                 fmt::format("DELETE FROM fact_terms WHERE term IN {} AND node_id = $2", json_integers(database)),
                 std::move(changes.dropped_terms), node_id);
  run_with_terms(database,
                 fmt::format("INSERT INTO fact_terms SELECT *, $2 FROM {} terms WHERE TRUE ON CONFLICT DO NOTHING",
                             json_integers(database)),
                 std::move(changes.added_terms), node_id);
  database.insert("INSERT INTO unindexed_facts (node_id, name, changed)", changes.unindexed,
                  "ON CONFLICT (node_id, name) DO UPDATE SET changed = excluded.changed");
  if (changes.no_longer_unindexed.empty()) return;
  database.execute(fmt::format("DELETE FROM unindexed_facts WHERE name IN {} AND node_id = $2", json_strings(database)),
                   {json_column(Value::array(std::move(changes.no_longer_unindexed))), node_id});
}

}  // namespace

void update_fact_index(Database& database, const Value& node_id, const Hash& before, const Hash& after) {
  const EpochMillis now = epoch_millis();
  Hash changed_at;
  database.each_row("SELECT name, changed FROM unindexed_facts WHERE node_id = $1", {node_id},
                    [&](const Database::Row& row) { changed_at.set(row[0], row[1]); });
  IndexChanges changes;
  for (const auto& [name, value] : before) {
    const Value* next = after.find(name);
    if (!changed_at.contains(name) && (next == nullptr || value != *next)) {
      add_terms_of_fact(changes.dropped_terms, name, value);
    }
    if (next == nullptr) changes.no_longer_unindexed.push_back(name);
  }
  for (const auto& [name, value] : after) {
    const Value* old = before.find(name);
    const Value* last_change = changed_at.find(name);
    const bool changed = old != nullptr && *old != value;
    const bool settled = last_change != nullptr && std::abs(now - last_change->as_integer()) >= kSettlingTime;
    if (!changed && old != nullptr && !settled) continue;
    if (changed || !add_terms_of_fact(changes.added_terms, name, value)) {
      changes.unindexed.push_back({node_id, name, Value::integer(now)});
    } else if (settled) {
      changes.no_longer_unindexed.push_back(name);
    }
  }
  if (before.get("trusted") == after.get("trusted")) spare_terms_of_trusted(changes.dropped_terms, after);
  write_index_changes(database, node_id, std::move(changes));
}

void FactIndexBuilder::add(const Value& node_id, const Hash& facts) {
  constexpr size_t kMostHeld = 2'000'000;
  std::vector<int64_t> terms;
  IndexChanges too_large;
  for (const auto& [name, value] : facts) {
    if (!add_terms_of_fact(terms, name, value))
      too_large.unindexed.push_back({node_id, name, Value::integer(epoch_millis())});
  }
  write_index_changes(database_, node_id, std::move(too_large));
  sort_unique(terms);
  for (const int64_t term : terms) rows_.emplace_back(term, node_id.as_integer());
  if (rows_.size() >= kMostHeld) finish();
}

void FactIndexBuilder::finish() {
  constexpr size_t kRowsAtOnce = 20'000;
  const std::string sql =
      fmt::format("INSERT INTO fact_terms SELECT CAST(value ->> 0 AS BIGINT), CAST(value ->> 1 AS BIGINT) FROM {}",
                  is_sqlite(database_) ? "json_each($1)" : "jsonb_array_elements($1::jsonb)");
  std::ranges::sort(rows_);
  for (size_t start = 0; start < rows_.size(); start += kRowsAtOnce) {
    std::string json;
    for (size_t i = start; i < std::min(rows_.size(), start + kRowsAtOnce); ++i)
      json += fmt::format("{}[{},{}]", i == start ? '[' : ',', rows_[i].first, rows_[i].second);
    database_.execute(sql, {Value::string(json + "]")});
  }
  rows_.clear();
}

Hash searchable_facts(Database& database, const Value& node_id) {
  const auto row = database.first_row("SELECT facts_document, trusted FROM factsets WHERE node_id = $1", {node_id});
  if (!row) return {};
  Hash facts = column_json(row->at(0)).as_hash();
  facts.set("trusted", column_json(row->at(1)));
  return facts;
}

void delete_node(Database& database, const Value& node_id) {
  update_fact_index(database, node_id, searchable_facts(database, node_id), {});
  database.execute("DELETE FROM nodes WHERE id = $1", {node_id});
}

Value fact_term(std::span<const Value> path, const Value& value, bool as_item) {
  uint64_t hash = stable_hash("");
  for (const Value& step : path) hash = hash_further(hash, step);
  return Value::integer(finished_term(hash, value, as_item));
}

std::string nodes_by_terms(std::string_view terms, std::string_view name, std::string_view test) {
  return fmt::format(
      "SELECT node_id FROM fact_terms WHERE term IN ({}) UNION ALL SELECT u.node_id FROM unindexed_facts u "
      "CROSS JOIN facts scanned WHERE u.name = {} AND scanned.name = u.name AND scanned.node_id = u.node_id AND {}",
      terms, name, test);
}

}  // namespace bunraku
