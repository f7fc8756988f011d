#include "store/query/endpoints.h"

#include <span>

#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::pql {
namespace {

constexpr bool kWithInactive = true;

constexpr Collection kCollections[] = {
    {"nodes", "nodes", "certname", "", "node", "facts resources", "certname"},
    {"factsets", "factsets", "certname", "", "factset", "facts", "certname"},
    {"catalogs", "catalogs", "certname", "", "catalog", "resources edges", "certname", kWithInactive},
    {"reports", "reports", "hash", "", "report", "events metrics logs", "report", kWithInactive},
    {"environments", "environments", "name", "", "environment", "facts resources reports events", "environment"},
    {"producers", "producers", "name", "", "producer", "factsets catalogs reports", "producer"},
    {"facts", "facts", "name", "value"},
    {"resources", "resources", "type", "title"},
    {"inventory", "inventory"},
    {"edges", "edges"},
    {"fact-contents", "fact_contents"},
    {"fact-paths", "fact_paths"},
    {"packages", "packages"},
    {"package-inventory", "package_inventory", "certname"},
    {"catalog-inputs", "catalog_inputs"},
    {"catalog-input-contents", "catalog_input_contents"},
    {.path = "fact-names", .entity = "fact_names", .answer = Collection::Answer::Names},
    {.path = "events", .entity = "events", .with_inactive = true},
    {.path = "event-counts", .entity = "events", .with_inactive = true, .answer = Collection::Answer::EventCounts},
    {.path = "aggregate-event-counts",
     .entity = "events",
     .with_inactive = true,
     .answer = Collection::Answer::AggregateEventCounts},
    {.path = "metrics", .entity = "reports", .answer = Collection::Answer::ReportPart},
    {.path = "logs", .entity = "reports", .answer = Collection::Answer::ReportPart},
};

bool can_follow(const Collection& collection, const std::vector<Named>& parents) {
  if (parents.empty()) return collection.answer != Collection::Answer::ReportPart;
  return contains(split(parents.back().collection->children, " "), collection.path);
}

/// False if the path has more steps than the collection has keys.
bool restrict_by_keys(Endpoint& endpoint, std::span<const std::string_view> steps) {
  const Collection& collection = *endpoint.collection;
  if (collection.first_key.empty()) return steps.size() == 1 && steps[0].empty();
  endpoint.restrictions.push_back(field_is(collection.first_key, steps[0]));
  if (collection.first_key == "certname") endpoint.with_inactive = true;
  if (steps.size() == 1) return true;
  endpoint.restrictions.push_back(field_is(collection.second_key, join({steps.begin() + 1, steps.end()}, "/")));
  return !collection.second_key.empty();
}

}  // namespace

Query Named::query(const std::vector<std::string_view>& columns) const {
  Query query = make_query(collection->entity, columns, {field_is(collection->first_key, name)});
  query.with_inactive = true;
  return query;
}

std::string Endpoint::parameters() const {
  using enum Collection::Answer;
  const Collection::Answer answer = collection != nullptr ? collection->answer : Rows;
  if (answer == ReportPart) return "";
  std::string names = answer == AggregateEventCounts ? "query" : "query limit offset order_by include_total";
  if (answer == EventCounts || answer == AggregateEventCounts) names += " summarize_by count_by counts_filter";
  if (collection != nullptr && collection->entity == "events") {
    names += " distinct_resources distinct_start_time distinct_end_time";
  }
  return names;
}

std::optional<Endpoint> find_endpoint(std::string_view path) {
  Endpoint endpoint;
  if (path.empty() || path == "/") return endpoint;
  if (!path.starts_with('/')) return std::nullopt;
  // After a last slash comes an empty name, so that a script which lacks a node's name does not get every node.
  const std::vector<std::string_view> all_steps = split(path.substr(1), "/");
  for (std::span steps(all_steps); !steps.empty(); steps = steps.subspan(2)) {
    const std::string_view step = steps[0];
    const Collection* collection =
        find_where(kCollections, [&](const Collection& known) { return known.path == step; });
    if (collection == nullptr || !can_follow(*collection, endpoint.parents)) return std::nullopt;
    endpoint.collection = collection;
    endpoint.with_inactive = endpoint.with_inactive || collection->with_inactive;
    if (steps.size() == 1) break;
    if (collection->noun.empty())
      return restrict_by_keys(endpoint, steps.subspan(1)) ? std::optional(endpoint) : std::nullopt;
    Named named{collection, std::string(steps[1])};
    if (steps.size() == 2) {
      if (collection->entity == "reports") return std::nullopt;
      endpoint.single = std::move(named);
      break;
    }
    // These are the `href` of an expanded field, and give what it has even for an inactive node.
    if (collection->entity == "factsets") endpoint.with_inactive = true;
    endpoint.restrictions.push_back(field_is(collection->child_key, named.name));
    endpoint.parents.push_back(std::move(named));
  }
  return endpoint;
}

}  // namespace bunraku::pql
