#include <climits>

#include "preview/diff/formats.h"
#include "support/ranges.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku::preview {
namespace {

/// In the order of Failure::State.
constexpr std::string_view kFailureStates[] = {"starts", "continues", "unmatched", "ends"};

struct KindNames {
  std::string_view list;
  std::string_view name;
};

/// In the order of Change::Kind.
constexpr KindNames kKindNames[] = {{"resources", "added"}, {"resources", "removed"}, {"resources", "changed"},
                                    {"ordering", "cycle"},  {"ordering", "removed"},  {"ordering", "added"},
                                    {"restarts", ""},       {"unstable", ""}};

Value attribute_as_data(const AttributeChange& attribute) {
  using Style = AttributeChange::Style;
  Hash data{{"name", json_text(attribute.name)}};
  if (!attribute.path.empty()) data.set("path", json_text(attribute.path));
  if (attribute.style == Style::Diff) return Value::hash(data.set("diff", json_text(attribute.diff)));
  const auto value_of = [&](const std::optional<std::string>& text) {
    if (!text) return Value();
    return attribute.style == Style::Value ? parse_json(*text, "", {.max_nesting = INT_MAX}) : json_text(*text);
  };
  data.set("old", value_of(attribute.before)).set("new", value_of(attribute.after));
  if (attribute.style == Style::Summary) data.set("described", Value::boolean(true));
  return Value::hash(std::move(data));
}

Hash change_as_data(const Change& change) {
  using Kind = Change::Kind;
  Hash data;
  if (const std::string_view name = kKindNames[static_cast<size_t>(change.kind)].name; !name.empty())
    data.set("change", Value::string(name));
  if (change.kind == Kind::Cycle) return data.set("cycle", json_text(change.detail));
  data.set("resource", json_text(change.resource));
  change.location.add_to(data);
  if (change.kind == Kind::OrderingAdded || change.kind == Kind::OrderingRemoved)
    data.set("relation", json_text(change.detail)).set("other", json_text(change.other));
  if (change.kind == Kind::Restart) data.set("cause", json_text(change.other));
  if (change.kind == Kind::Unstable && !change.detail.empty()) data.set("attribute", json_text(change.detail));
  if (change.kind <= Kind::Changed) data.set("attributes", array_from(change.attributes, attribute_as_data));
  return data;
}

}  // namespace

Value difference_as_data(const FleetDifference& difference) {
  const Array names = vector_of<Value>(difference.nodes, json_text);
  const auto named = [&](const NodeSet& nodes) {
    return array_from(nodes, [&](uint32_t node) { return names[node]; });
  };
  const auto with_nodes = [&](Hash entry, const NodeSet& nodes) {
    return Value::hash(entry.set("count", Value::integer(nodes.size())).set("nodes", named(nodes)));
  };
  StringMap<Array> lists;
  for (const auto& [failure, nodes] : difference.failures) {
    Hash entry;
    failure.problem.add_to(entry.set("state", Value::string(kFailureStates[static_cast<size_t>(failure.state)])));
    lists["failures"].push_back(with_nodes(std::move(entry), nodes));
  }
  for (const auto& [change, nodes, by_own_name] : difference.changes) {
    Hash entry = change_as_data(change);
    if (by_own_name) entry.set("by_own_name", Value::boolean(true));
    lists[std::string(kKindNames[static_cast<size_t>(change.kind)].list)].push_back(
        with_nodes(std::move(entry), nodes));
  }
  Hash data = json_document();
  data.set("old", json_text(difference.old_label)).set("new", json_text(difference.new_label));
  data.set("node_count", Value::integer(names.size()));
  data.set("compiled_nodes", Value::integer(difference.compiled_nodes));
  for (const char* list : {"failures", "resources", "ordering", "restarts", "unstable"})
    data.set(list, Value::array(std::move(lists[list])));
  data.set("changed_nodes", named(difference.changed_nodes)).set("failed_nodes", named(difference.failed_nodes));
  return Value::hash(std::move(data));
}

}  // namespace bunraku::preview
