
#include "support/log.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "syntax/validation.h"
#include "syntax/walk.h"
#include "value/display.h"

namespace bunraku::ast {
namespace {

bool is_default_literal(const Node& node) {
  return node.kind == NodeKind::Literal && node.as<Literal>().value.is_default();
}

/// The value of a literal, or of a container that holds only literals.
std::optional<Value> constant_value(const Node& node) {
  check_stack();
  if (const auto* literal = node.get_if<Literal>()) return literal->value;
  if (const auto* word = node.get_if<BareWord>()) return word->value;
  if (node.kind != NodeKind::ArrayLiteral && node.kind != NodeKind::HashLiteral) return std::nullopt;
  Array parts;
  bool constant = true;
  each_child(node, [&](const Node& child) {
    const auto part = constant ? constant_value(child) : std::nullopt;
    constant = part.has_value();
    if (part) parts.push_back(*part);
  });
  if (!constant) return std::nullopt;
  if (node.kind == NodeKind::ArrayLiteral) return Value::array(std::move(parts));
  Hash entries;
  for (size_t at = 0; at < parts.size(); at += 2) entries.set(parts[at], parts[at + 1]);
  return Value::hash(std::move(entries));
}

/// Only the last part of a name may start with an underscore.
bool is_variable_name(const Variable& variable) {
  const std::string_view name = without_prefix(variable.name, "::");
  const size_t last = name.size() - variable.last_part.view().size();
  for (size_t start = 0; start < last; start = name.find("::", start) + 2) {
    if (!is_lower(name[start])) return false;
  }
  return last < name.size() && (is_lower(name[last]) || name[last] == '_');
}

bool is_query_term(const Node& node) {
  if (const auto* operation = node.get_if<Operation>()) {
    return operation->op == Operator::Equal || operation->op == Operator::NotEqual;
  }
  if (const auto* literal = node.get_if<Literal>()) {
    return literal->value.is_string() || literal->value.is_number() || literal->value.is_boolean();
  }
  return node.kind == NodeKind::Variable || node.kind == NodeKind::BareWord;
}

class ExpressionChecker {
 public:
  ExpressionChecker(Strictness strict, std::vector<Error>& errors) : strict_(strict), errors_(errors) {}

  void walk(const Node& node) {
    check_stack();
    check(node);
    each_child(node, [this](const Node& child) { walk(child); });
  }

 private:
  void check(const Node& node) {
    switch (node.kind) {
      case NodeKind::Variable: return variable(node.as<Variable>());
      case NodeKind::HashLiteral: repeated_keys(node.as<HashLiteral>()); [[fallthrough]];
      case NodeKind::Interpolation:
      case NodeKind::ArrayLiteral:
      case NodeKind::Parenthesized:
      case NodeKind::Not:
      case NodeKind::Negate:
      case NodeKind::Splat:
      case NodeKind::RenderValue:
      case NodeKind::Operation: return each_child(node, [this](const Node& child) { needs_value(child); });
      case NodeKind::Assignment:
        target(*node.as<Assignment>().target);
        return needs_value(*node.as<Assignment>().value);
      case NodeKind::Relationship:
        return each_child(node, [this](const Node& side) {
          if (side.kind != NodeKind::Collector) needs_value(side);
        });
      case NodeKind::Lambda: return check_parameters(node.as<Lambda>().parameters, ParametersOf::Lambda, errors_);
      case NodeKind::Block: return block(node.as<Block>().statements);
      case NodeKind::If: return needs_value(*node.as<If>().test);
      case NodeKind::Case: return case_options(node.as<Case>());
      case NodeKind::Selector: return selector(node.as<Selector>());
      case NodeKind::Resource: return resource(node.as<Resource>());
      case NodeKind::ResourceDefaults: return attributes(node.as<ResourceDefaults>().attributes, false);
      case NodeKind::ResourceOverride: return attributes(node.as<ResourceOverride>().attributes, true);
      case NodeKind::Collector:
        if (const Node* terms = node.as<Collector>().query) query(*terms);
        return attributes(node.as<Collector>().attributes, true);
      default: return;
    }
  }

  void needs_value(const Node& node) {
    if (node.kind != NodeKind::Collector && !node.is_definition()) return;
    errors_.push_back(Error("no-value", "a {} has no value, and one is needed here",
                            node.is_definition() ? "definition" : "collector")
                          .at(node.location));
  }

  void variable(const Variable& node) {
    if (node.match_index >= 0 || is_variable_name(node)) return;
    errors_.push_back(Error("variable-name-invalid", "'${}' is not a valid variable name", node.name.view())
                          .at(node.location)
                          .note("a name starts with a lower-case letter or '_'; in a string, '\\$' is a dollar sign"));
  }

  void target(const Node& node) {
    check_stack();
    if (node.kind == NodeKind::ArrayLiteral) return each_child(node, [this](const Node& item) { target(item); });
    const auto* name = node.get_if<Variable>();
    std::string reason;
    if (node.kind == NodeKind::Access) {
      reason = "an element: arrays and hashes never change, so build a new one with '+'";
    } else if (name == nullptr) {
      reason = "anything but a variable or an array of variables";
    } else if (name->match_index >= 0) {
      reason = fmt::format("'${}', which holds the result of a match", name->name.view());
    } else if (name->name != name->last_part) {
      reason = fmt::format("'${}', which belongs to another scope", name->name.view());
    } else {
      return;
    }
    errors_.push_back(Error("assignment-invalid", "cannot assign to {}", reason).at(node.location));
  }

  void block(Nodes statements) {
    for (size_t at = 0; at + 1 < statements.size(); ++at) {
      if (has_no_effect(*statements[at])) return errors_.push_back(no_effect(*statements[at]));
    }
  }

  void repeated_keys(const HashLiteral& node) {
    if (strict_ == Strictness::Off || node.entries.size() < 2) return;
    Hash seen;
    for (const Entry& entry : node.entries) {
      const auto key = constant_value(*entry.key);
      const size_t before = seen.size();
      if (!key || seen.set(*key, Value()).size() > before) continue;
      Error error("hash-key-repeated", "The key '{}' is declared more than once in this hash", display(*key));
      if (strict_ == Strictness::Error) {
        errors_.push_back(error.at(entry.location));
      } else {
        log::warning(error.message(), entry.location);
      }
    }
  }

  /// `first_default` is carried from one option of a case or a selector to the next.
  void option(const Node& value, Location& first_default) {
    needs_value(value);
    if (!is_default_literal(value)) return;
    if (!first_default.known()) {
      first_default = value.location;
      return;
    }
    errors_.push_back(Error("default-repeated", "there is already a 'default' entry")
                          .at(value.location)
                          .note("the first one is here", first_default));
  }

  void case_options(const Case& node) {
    needs_value(*node.test);
    Location first_default;
    for (const CaseOption& each : node.options) {
      for (const Node* value : each.values) option(*value, first_default);
    }
  }

  void selector(const Selector& node) {
    needs_value(*node.test);
    Location first_default;
    for (const Entry& entry : node.entries) option(*entry.key, first_default);
  }

  void resource(const Resource& node) {
    const auto* word = node.type->get_if<BareWord>();
    if (node.form != ResourceForm::Regular && word != nullptr && word->name == "class") {
      errors_.push_back(Error("not-virtual", "classes cannot be virtual or exported").at(node.location));
    }
    for (const ResourceBody& body : node.bodies) {
      attributes(body.attributes, false);
      int splats = 0;
      for (const Attribute& attribute : body.attributes) {
        if (attribute.op != AttributeOperator::Splat || ++splats == 1) continue;
        errors_.push_back(Error("splat-repeated", "a resource takes '* =>' only once; join the hashes with '+'")
                              .at(attribute.location));
      }
    }
  }

  void attributes(Attributes all, bool may_append) {
    for (const Attribute& attribute : all) {
      needs_value(*attribute.value);
      if (attribute.op != AttributeOperator::Append || may_append) continue;
      errors_.push_back(
          Error("append-misplaced", "'{} +>' works only in an override or a collector", attribute.name.view())
              .at(attribute.location));
    }
  }

  void query(const Node& node) {
    check_stack();
    const auto* operation = node.get_if<Operation>();
    const bool joins = operation != nullptr && (operation->op == Operator::And || operation->op == Operator::Or);
    if (joins || node.kind == NodeKind::Parenthesized) {
      each_child(node, [this](const Node& term) { query(term); });
    } else if (!is_query_term(node)) {
      errors_.push_back(Error("query-invalid", "a collector's query may use only ==, !=, 'and', 'or' and parentheses")
                            .at(node.location));
    }
  }

  Strictness strict_;
  std::vector<Error>& errors_;
};

}  // namespace

bool has_no_effect(const Node& node) {
  switch (node.kind) {
    case NodeKind::Literal:
    case NodeKind::BareWord:
    case NodeKind::TypeReference:
    case NodeKind::Variable:
    case NodeKind::Interpolation:
    case NodeKind::Heredoc:
    case NodeKind::ArrayLiteral:
    case NodeKind::HashLiteral:
    case NodeKind::Not:
    case NodeKind::Negate:
    case NodeKind::Splat:
    case NodeKind::Access:
    case NodeKind::Selector: return true;
    case NodeKind::Operation:  // A match sets $0, $1 and so on.
      return node.as<Operation>().op != Operator::Match && node.as<Operation>().op != Operator::NotMatch;
    case NodeKind::Parenthesized:
    case NodeKind::Block:
    case NodeKind::If:
    case NodeKind::Case: {
      check_stack();
      bool idle = true;
      each_child(node, [&](const Node& child) { idle = idle && has_no_effect(child); });
      return idle;
    }
    default: return false;
  }
}

Error no_effect(const Node& node) {
  Error error("no-effect", "this {} has no effect: its value is never used",
              node.kind == NodeKind::If || node.kind == NodeKind::Case ? "conditional" : "expression");
  if (const auto* word = node.get_if<BareWord>()) {
    error.note(fmt::format("to call a function, write {}(...)", word->name.view()));
  }
  return error.at(node.location);
}

void check_expressions(const Program& program, Strictness strict, std::vector<Error>& errors) {
  ExpressionChecker checker(strict, errors);
  for (const Parameter& parameter : program.parameters) {
    if (parameter.type != nullptr) checker.walk(*parameter.type);
    if (parameter.default_value != nullptr) checker.walk(*parameter.default_value);
  }
  checker.walk(*program.body);
}

}  // namespace bunraku::ast
