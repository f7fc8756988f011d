// The part of Store that keeps facts, and the classifications that are made from them.

#include <fmt/core.h>

#include <algorithm>

#include "facts/facts.h"
#include "store/documents.h"
#include "store/fact_index.h"
#include "store/packages.h"
#include "store/rows.h"
#include "store/store.h"
#include "support/error.h"
#include "support/number_text.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku {
namespace {

/// `$trusted` is the certificate's word, so a fact of that name must not pass for it.
Hash storable_facts(const NodeFacts& given) {
  Hash facts;
  for (const auto& [name, value] : redacted_facts(given.facts)) {
    if (name.as_string().size() > kLongestStoredName) {
      throw Error("fact-name-too-long", "{} has a fact whose name is over {} bytes long", given.node,
                  kLongestStoredName);
    }
    if (name != "trusted") facts.set(storable_text(name.as_string()), value);
  }
  return facts;
}

/// Few facts change from one run to the next, and only their rows are written.
void update_fact_rows(Database& database, const Value& node_id, const Hash& before, const Hash& after) {
  std::vector<Database::Row> changed;
  for (const auto& [name, value] : after) {
    const Value* old = before.find(name);
    if (old == nullptr || *old != value) changed.push_back({node_id, name, json_column(value)});
  }
  database.insert("INSERT INTO facts (node_id, name, value)", changed,
                  "ON CONFLICT (name, node_id) DO UPDATE SET value = excluded.value");
  Array gone;
  for (const auto& entry : before) {
    if (!after.contains(entry.key)) gone.push_back(entry.key);
  }
  if (gone.empty()) return;
  database.execute(fmt::format("DELETE FROM facts WHERE name IN {} AND node_id = $2", json_strings(database)),
                   {json_column(Value::array(std::move(gone))), node_id});
}

/// The values that `display` gives as `text`.
Array values_shown_as(std::string_view text) {
  Array values{Value::string(text), Value::boolean(text == "true"), Value::floating(leading_float(text)),
               Value::integer(ruby_integer(text, 10).value_or(0))};
  std::erase_if(values, [&](const Value& value) { return display(value) != text; });
  return values;
}

}  // namespace

bool Store::put_facts(const NodeFacts& facts, Sender sender) {
  Hash searchable = storable_facts(facts);
  const Array packages = take_packages(searchable);
  const std::string producer = facts.producer.value_or(producer_);
  const Value whole = Value::string(to_json(Value::hash(searchable)));
  const EpochMillis time = std::min(facts.time, epoch_millis());
  bool outdated = false;
  write_node(facts.node, time, sender, [&](Database& db, const NodeRow& node) {
    outdated = is_outdated(time, node.facts_time);
    if (outdated) return;
    const Hash before = searchable_facts(db, node.id);
    const Value known = facts.trusted.is_undef() ? before.get("trusted") : facts.trusted;
    const Value trusted = redacted_data(known.is_undef() ? local_trusted_data(facts.node) : known);
    update_fact_rows(db, node.id, before, searchable.set("trusted", trusted));
    update_fact_index(db, node.id, before, searchable);
    update_packages(db, node.id, packages);
    db.execute(
        "INSERT INTO factsets (node_id, trusted, facts_document, facts_hash) VALUES ($1, $2, $3, $4) "
        "ON CONFLICT (node_id) DO UPDATE SET trusted = excluded.trusted, facts_document = excluded.facts_document, "
        "facts_hash = excluded.facts_hash",
        {node.id, json_column(trusted), whole,
         Value::string(facts_hash(facts.node, facts.environment, searchable, packages))});
    db.execute(
        "UPDATE nodes SET facts_timestamp = $2, facts_environment = $3, facts_producer = $4 WHERE id = $1",
        {node.id, time_column(time), Value::string_or_undef(facts.environment), Value::string_or_undef(producer)});
    note_names(db, facts.environment, producer);
  });
  return !outdated;
}

Value Store::find_trusted(std::string_view node) {
  const auto row = database().first_row(
      "SELECT trusted FROM nodes n JOIN factsets ON node_id = n.id WHERE certname = $1", {Value::string(node)});
  return row ? column_json(row->front()) : Value();
}

std::optional<NodeFacts> Store::find_facts(std::string_view node) {
  const auto row = database().first_row(
      fmt::format("SELECT facts_environment, facts_document, trusted, facts_timestamp FROM nodes n "
                  "JOIN factsets ON node_id = n.id WHERE certname = $1 AND {}",
                  kActiveNode),
      {Value::string(node)});
  if (!row) return std::nullopt;
  return NodeFacts{.node = std::string(node),
                   .environment = row->at(0).string_or(),
                   .facts = column_json(row->at(1)),
                   .trusted = column_json(row->at(2)),
                   .time = column_time(row->at(3))};
}

Value Store::fact_by_node(std::string_view name) {
  // Nodes have few different values of a fact such as `os`, and parsing is most of the cost.
  constexpr size_t kMostParsed = 500;
  Hash parsed;
  const auto value_of = [&](const Value& json) {
    if (const Value* known = parsed.find(json)) return *known;
    Value value = column_json(json);
    if (parsed.size() < kMostParsed) parsed.set(json, value);
    return value;
  };
  Hash values;
  database().each_row(fmt::format("SELECT certname, value FROM facts JOIN nodes n ON n.id = node_id "
                                  "WHERE name = $1 AND {}",
                                  kActiveNode),
                      {Value::string(name)}, [&](const Database::Row& row) { values.set(row[0], value_of(row[1])); });
  return Value::hash(std::move(values));
}

FactSearch Store::search_facts(const Array& path, std::string_view text) {
  if (path.front() == "trusted") return {.unsure = fact_by_node("trusted")};
  Array terms;
  for (const Value& value : values_shown_as(text)) {
    for (const bool as_item : {false, true}) terms.push_back(fact_term(path, value, as_item));
  }
  FactSearch search;
  Hash unsure;
  Database& db = database();
  // One statement, since a fact may move from one table to the other at any moment.
  const std::string sql = fmt::format(
      "SELECT certname, NULL FROM fact_terms CROSS JOIN nodes n WHERE term IN {0} AND n.id = node_id AND {1} UNION ALL "
      "SELECT certname, value FROM unindexed_facts u CROSS JOIN facts f CROSS JOIN nodes n WHERE u.name = $2 "
      "AND f.name = u.name AND f.node_id = u.node_id AND n.id = u.node_id AND {1}",
      json_integers(db), kActiveNode);
  db.each_row(sql, {json_column(Value::array(std::move(terms))), path.front()}, [&](const Database::Row& row) {
    if (row[1].is_undef()) {
      search.found.push_back(row[0].string_or());
    } else {
      unsure.set(row[0], column_json(row[1]));
    }
  });
  // A list may have both 1 and "1".
  sort_unique(search.found);
  search.unsure = Value::hash(std::move(unsure));
  return search;
}

void Store::put_classification(std::string_view node, std::string_view inputs, const Value& classification) {
  const Value json = Value::string(to_json(redacted_data(classification)));
  write_node(node, epoch_millis(), Sender::Node, [&](Database& db, const NodeRow& row) {
    db.execute(
        "INSERT INTO classifications (node_id, inputs, classification) VALUES ($1, $2, $3) "
        "ON CONFLICT (node_id) DO UPDATE SET inputs = excluded.inputs, classification = excluded.classification",
        {row.id, Value::string(inputs), json});
  });
}

std::optional<Value> Store::find_classification(std::string_view node, std::string_view inputs) {
  const auto row =
      database().first_row(fmt::format("SELECT classification FROM nodes n JOIN classifications ON node_id = n.id "
                                       "WHERE certname = $1 AND inputs = $2 AND {}",
                                       kActiveNode),
                           {Value::string(node), Value::string(inputs)});
  return row ? std::optional(column_json(row->front())) : std::nullopt;
}

}  // namespace bunraku
