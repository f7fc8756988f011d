#include "classify/explanation.h"

#include <algorithm>

#include "classify/python_text.h"
#include "classify/resolver.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku::inventory {
namespace {

/// What one file says at one path.
struct Statement {
  size_t member = 0;
  const Item* item = nullptr;
  Location location;
  bool overrides = false;
  bool constant = false;
  /// Empty while it counts; otherwise why it does not.
  std::string_view outcome;
  bool is_above = false;  ///< A reference or query at a shorter path, which may have brought the value.
};

Hash& set_file_and_line(Hash& data, Location location) {
  if (!location.known()) return data;
  return data.set("file", Value::string(location.path())).set("line", Value::integer(location.line()));
}

/// An item with its references as they were written.
Value as_written(const Item& item) {
  check_stack();
  if (item.settled || item.shape == Item::Shape::Expression) return item.value;
  Hash entries;
  Array items;
  for (const Item::Entry& entry : item.entries) {
    if (item.shape == Item::Shape::Map) {
      entries.set(entry.key, as_written(*entry.item));
    } else {
      items.push_back(as_written(*entry.item));
    }
  }
  return item.shape == Item::Shape::Map ? Value::hash(std::move(entries)) : Value::array(std::move(items));
}

class NodeExplainer {
 public:
  NodeExplainer(const InventoryNode& node, const Config& config)
      : node_(node), lineage_(*node.lineage), config_(config) {}

  Value explain(std::string_view key) {
    Hash data{{"node", Value::string(node_.name)},
              {"file", Value::string(node_.file)},
              {"environment", Value::string(node_.environment)},
              {"classes", class_tree()}};
    std::vector<Statement> statements;
    for (const size_t member : lineage_.merge_order) {
      if (const Item* given = lineage_.members[member].entity->parameters.get()) statements.push_back({member, given});
    }
    if (key.empty()) {
      data.set("applications", applications());
      explain_below("", node_.parameters, statements);
    } else {
      explain_key(key, std::move(statements));
    }
    return Value::hash(std::move(data.set("parameters", Value::array(std::move(parameters_)))));
  }

 private:
  Value class_tree() const {
    using Role = Lineage::Member::Role;
    Array rows;
    for (const Lineage::Member& member : lineage_.members) {
      if (member.role == Role::Node || member.role == Role::Automatic) continue;
      const std::string_view state = member.role == Role::Class      ? "merged"
                                     : member.role == Role::Repeated ? "repeated"
                                                                     : "missing";
      Hash row{{"name", member.name},
               {"depth", Value::integer(static_cast<int64_t>(member.depth))},
               {"state", Value::string(state)}};
      rows.push_back(Value::hash(set_file_and_line(row, member.mention)));
    }
    return Value::array(std::move(rows));
  }

  Hash step_by(size_t member, std::string_view effect, Location location) const {
    const Value& name = lineage_.members[member].name;
    Hash step{{"effect", Value::string(effect)}, {"by", name.is_undef() ? Value::string("the classifier") : name}};
    return set_file_and_line(step, location);
  }

  Value applications() const {
    Hash order;
    StringMap<Array> steps;
    for (const size_t member : lineage_.merge_order) {
      for (const ApplicationMention& mention : lineage_.members[member].entity->applications) {
        order.set(mention.name, Value::boolean(!mention.removes));
        steps[std::string(mention.name.as_string())].push_back(
            Value::hash(step_by(member, mention.removes ? "removed" : "added", mention.location)));
      }
    }
    Array rows;
    for (const auto& [name, present] : order) {
      const Value history = Value::array(steps.find(name.as_string())->second);
      rows.push_back(Value::hash({{"name", name}, {"present", present}, {"steps", history}}));
    }
    return Value::array(std::move(rows));
  }

  /// What the maps among `statements` say at each of their keys.
  static StringMap<std::vector<Statement>> statements_by_key(const std::vector<Statement>& statements) {
    StringMap<std::vector<Statement>> below;
    for (const Statement& above : statements) {
      if (above.item->shape != Item::Shape::Map) continue;
      for (const Item::Entry& entry : above.item->entries) {
        below[std::string(entry.name.as_string())].push_back(
            {above.member, entry.item.get(), entry.location, entry.overrides, entry.constant, above.outcome});
      }
    }
    return below;
  }

  static void decide_outcomes(std::vector<Statement>& statements, const Value& result) {
    std::vector<Statement*> counting;
    for (Statement& statement : statements) {
      if (!statement.outcome.empty() || statement.is_above) continue;
      if (!counting.empty() && counting.back()->constant) {
        statement.outcome = "ignored";
        continue;
      }
      const bool joins = (result.is_array() || result.is_hash()) && !statement.overrides && !counting.empty() &&
                         statement.item->shape != Item::Shape::Scalar &&
                         (counting.back()->item->shape != Item::Shape::Scalar ||
                          (result.is_array() && !counting.back()->item->value.is_undef()));
      for (; !joins && !counting.empty(); counting.pop_back()) counting.back()->outcome = "overridden";
      counting.push_back(&statement);
    }
  }

  static bool counts_as_expression(const Statement& statement) {
    return statement.item->shape == Item::Shape::Expression && statement.outcome.empty();
  }

  void explain_key(std::string_view key, std::vector<Statement> statements) {
    const Path path = split_path(key, config_.delimiter);
    Value value = node_.parameters;
    for (size_t at = 0; at < path.size();) {
      std::string name;
      const size_t length = match_key(path, at, config_.delimiter, [&](std::string_view candidate) {
        name = candidate;
        return value.is_hash() && value.as_hash().contains(candidate);
      });
      if (length == 0) {
        throw Error("inventory-no-parameter", "{} has no parameter '{}'", node_.name, key)
            .suggest(key, python_keys(value.hash_or_empty()));
      }
      if (at > 0) decide_outcomes(statements, value);
      std::vector<Statement> below = statements_by_key(statements)[name];
      for (Statement& above : statements) {
        above.is_above = true;
        const auto later = [&](const Statement& other) { return rank_of(other) > rank_of(above); };
        if (counts_as_expression(above)) below.insert(std::ranges::find_if(below, later), above);
      }
      statements = std::move(below);
      value = value.as_hash().get(name);
      at += length;
    }
    explain_value(std::string(key), value, std::move(statements));
  }

  ptrdiff_t rank_of(const Statement& statement) const {
    return std::ranges::find(lineage_.merge_order, statement.member) - lineage_.merge_order.begin();
  }

  void explain_below(const std::string& prefix, const Value& map, const std::vector<Statement>& statements) {
    StringMap<std::vector<Statement>> below = statements_by_key(statements);
    for (const auto& [key, value] : map.as_hash())
      explain_value(prefix + python_str(key), value, below[python_str(key)]);
  }

  void explain_value(const std::string& key, const Value& value, std::vector<Statement> statements) {
    check_stack();
    decide_outcomes(statements, value);
    const auto is_plain_map = [](const Statement& statement) {
      return statement.item->shape == Item::Shape::Map && !statement.overrides;
    };
    // A map that files only add to is explained key by key.
    if (value.is_hash() && !value.as_hash().empty() && std::ranges::all_of(statements, is_plain_map)) {
      explain_below(key + config_.delimiter, value, statements);
      return;
    }
    Array steps;
    bool first = true;
    for (const Statement& statement : statements) {
      const std::string_view effect = statement.is_above            ? "referred"
                                      : !statement.outcome.empty()  ? statement.outcome
                                      : std::exchange(first, false) ? "set"
                                                                    : "added";
      steps.push_back(
          Value::hash(step_by(statement.member, effect, statement.location).set("value", as_written(*statement.item))));
    }
    parameters_.push_back(Value::hash({{"key", Value::string(key)}, {"value", value}, {"steps", Value::array(steps)}}));
  }

  const InventoryNode& node_;
  const Lineage& lineage_;
  const Config& config_;
  Array parameters_;
};

}  // namespace

Value explain_node(const InventoryNode& node, const Config& config, std::string_view key) {
  return NodeExplainer(node, config).explain(key);
}

}  // namespace bunraku::inventory
