#include "compiler/evaluation/evaluator.h"

#include <algorithm>

#include "compiler/compiler.h"
#include "compiler/epp.h"
#include "compiler/evaluation/access.h"
#include "compiler/evaluation/arithmetic.h"
#include "compiler/evaluation/closure.h"
#include "compiler/evaluation/matching.h"
#include "compiler/evaluation/resource_expressions.h"
#include "compiler/limits.h"
#include "compiler/puppet_wording.h"
#include "support/error.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "support/unicode.h"
#include "syntax/parser.h"
#include "value/compare.h"
#include "value/display.h"
#include "value/iteration.h"
#include "value/nested.h"

namespace bunraku {
namespace {

const Value* find_named_variable(const ast::Variable& variable, Scope& scope) {
  if (variable.match_index >= 0) return scope.find_match(variable.match_index);
  if (variable.class_part.empty()) {
    return variable.absolute ? scope.compiler().top_scope().find_member(variable.last_part) : scope.find(variable.name);
  }
  const Scope* owner = scope.compiler().class_scope(variable.class_part);
  const Value* member = owner != nullptr ? owner->find_member(variable.last_part) : nullptr;
  return member != nullptr ? member : scope.find_variable(variable.name);
}

Value read_variable(const ast::Variable& variable, Scope& scope) {
  if (const Value* value = find_named_variable(variable, scope)) return *value;
  scope.report_unknown(variable.name, variable.location);
  return {};
}

Value interpolate_parts(const ast::Interpolation& node, Scope& scope) {
  std::string text;
  bool is_binary = false;
  for (const ast::Node* part : node.parts) {
    const Value value = evaluate(*part, scope);
    // As in Ruby, bytes that come first or are not ASCII make the whole string binary.
    if (is_byte_string(value) && (text.empty() || !unicode::is_ascii(value.as_string()))) is_binary = true;
    append_display(text, value);
  }
  return is_binary ? byte_string(text) : Value::string(text);
}

Value evaluate_heredoc(const ast::Heredoc& node, Scope& scope) {
  Value text = evaluate(*node.text, scope);
  ast::check_heredoc_syntax(node.syntax, text.as_string(), node.text->location);
  return text;
}

Value build_array(const ast::ArrayLiteral& node, Scope& scope) {
  Array items;
  evaluate_into(items, node.items, scope);
  return Value::array(std::move(items));
}

Value build_hash(const ast::HashLiteral& node, Scope& scope) {
  Hash entries;
  entries.reserve(node.entries.size());
  for (const ast::Entry& entry : node.entries) {
    Value key = evaluate(*entry.key, scope);
    entries.set(std::move(key), evaluate(*entry.value, scope));
  }
  return Value::hash(std::move(entries));
}

Value splat(Value value) {
  if (value.is_array()) return value;
  if (value.is_undef()) return Value::array();
  return Value::array(value.is_hash() || value.is(Kind::Iterator) ? elements_of(value) : Array{value});
}

Value evaluate_operation(const ast::Operation& node, Scope& scope) {
  using ast::Operator;
  Value left = evaluate(*node.left, scope);
  if (node.op == Operator::And) return Value::boolean(left.truthy() && evaluate(*node.right, scope).truthy());
  if (node.op == Operator::Or) return Value::boolean(left.truthy() || evaluate(*node.right, scope).truthy());
  const Value right = evaluate(*node.right, scope);
  switch (node.op) {
    case Operator::Equal: return Value::boolean(operands_equal(left, right));
    case Operator::NotEqual: return Value::boolean(!operands_equal(left, right));
    case Operator::Less: return Value::boolean(puppet_orders(left, Relation::Less, right));
    case Operator::LessEqual: return Value::boolean(puppet_orders(left, Relation::LessOrEqual, right));
    case Operator::Greater: return Value::boolean(puppet_orders(left, Relation::Greater, right));
    case Operator::GreaterEqual: return Value::boolean(puppet_orders(left, Relation::GreaterOrEqual, right));
    case Operator::Match: return Value::boolean(match_operator(node, left, right, scope));
    case Operator::NotMatch: return Value::boolean(!match_operator(node, left, right, scope));
    case Operator::In: return Value::boolean(is_in(left, right, scope));
    default: return calculate(node, std::move(left), right, scope);
  }
}

/// The key for a target in a hash: a variable's name, or for `[$a, $b]` the array `['a', 'b']`.
Value key_for_target(const ast::Node& target) {
  if (const auto* variable = target.get_if<ast::Variable>()) return Value::string(variable->name.view());
  return array_from(target.as<ast::ArrayLiteral>().items, [](const ast::Node* item) { return key_for_target(*item); });
}

/// What `[$a, $b] = source` gives to the target at `position`.
Value destructure(const ast::ArrayLiteral& targets, size_t position, const Value& source, Scope& scope) {
  const ast::Node& target = *targets.items[position];
  const Type* type = source.get_if<Type>();
  if (!source.is_hash() && (type == nullptr || !type->is(Sort::Class))) {
    const size_t count = source.is_array() ? source.as_array().size() : 1;
    if (count != targets.items.size()) {
      throw Error("assignment-count", "cannot assign {} values to {} variables", count, targets.items.size());
    }
    return source.is_array() ? source.as_array()[position] : source;
  }
  if (source.is_hash()) {
    const Value key = key_for_target(target);
    if (const Value* value = source.as_hash().find(key)) return *value;
    throw Error("assignment-key-missing", "the hash has no key '{}' to assign from", display(key));
  }
  const auto* variable = target.get_if<ast::Variable>();
  if (variable == nullptr) throw Error("assignment-nested", "a class cannot be assigned to nested variables");
  if (!type->is_reference() || scope.compiler().resources().find(source) == nullptr) {
    throw Error("unknown-resource", "Resource not found: {}", display(source));
  }
  const std::string name = fmt::format("{}::{}", type->title().as_string(), variable->name);
  if (const Value* value = scope.find_variable(name)) return *value;
  throw Error("assignment-variable-missing", "there is no variable ${} to assign from", name).at(target.location);
}

void assign_to(const ast::Node& target, const Value& value, Scope& scope) {
  if (const auto* variable = target.get_if<ast::Variable>()) {
    scope.assign(variable->name, value);
    return;
  }
  const auto& targets = target.as<ast::ArrayLiteral>();
  for (size_t position = 0; position < targets.items.size(); ++position) {
    assign_to(*targets.items[position], destructure(targets, position, value, scope), scope);
  }
}

Value evaluate_assignment(const ast::Assignment& node, Scope& scope) {
  Value value = evaluate(*node.value, scope);
  assign_to(*node.target, value, scope);
  return value;
}

Value evaluate_block(const ast::Block& node, Scope& scope) {
  Value last;
  for (const ast::Node* statement : node.statements) last = evaluate(*statement, scope);
  return last;
}

Value evaluate_if(const ast::If& node, Scope& scope) {
  const Scope::MatchGuard guard(scope);
  if (evaluate(*node.test, scope).truthy() != node.negated) return evaluate(*node.then, scope);
  return node.otherwise != nullptr ? evaluate(*node.otherwise, scope) : Value();
}

bool is_default_option(const ast::Node& option) {
  const auto* literal = unparenthesized(option).get_if<ast::Literal>();
  return literal != nullptr && literal->value.is_default();
}

bool option_matches(const Value& test, const ast::Node& option, Scope& scope) {
  const Value pattern = evaluate(option, scope);
  if (unparenthesized(option).kind != ast::NodeKind::Splat) return matches_pattern(test, pattern, scope);
  const Array& choices = pattern.as_array();
  return std::ranges::any_of(choices, [&](const Value& choice) { return matches_pattern(test, choice, scope); });
}

Value evaluate_case(const ast::Case& node, Scope& scope) {
  const Scope::MatchGuard guard(scope);
  const Value test = evaluate(*node.test, scope);
  const ast::Node* fallback = nullptr;
  for (const ast::CaseOption& option : node.options) {
    for (const ast::Node* value : option.values) {
      if (is_default_option(*value)) {
        fallback = option.body;
      } else if (option_matches(test, *value, scope)) {
        return evaluate(*option.body, scope);
      }
    }
  }
  return fallback != nullptr ? evaluate(*fallback, scope) : Value();
}

Value evaluate_selector(const ast::Selector& node, Scope& scope) {
  const Scope::MatchGuard guard(scope);
  const Value test = evaluate(*node.test, scope);
  const ast::Node* fallback = nullptr;
  for (const ast::Entry& entry : node.entries) {
    if (is_default_option(*entry.key)) {
      fallback = entry.value;
    } else if (option_matches(test, *entry.key, scope)) {
      return evaluate(*entry.value, scope);
    }
  }
  if (fallback != nullptr) return evaluate(*fallback, scope);
  throw Error("selector-unmatched", "no entry of the selector matches '{}'", display(test))
      .at(node.test->location)
      .note("add an entry for it, or a `default`");
}

Value render_value(const Value& value, Scope& scope) {
  scope.compiler().epp_output->write(value);
  return {};
}

Value evaluate_by_kind(const ast::Node& node, Scope& scope) {
  using ast::NodeKind;
  const auto operand = [&] { return evaluate(*node.as<ast::Unary>().operand, scope); };
  switch (node.kind) {
    case NodeKind::BareWord: return node.as<ast::BareWord>().value;
    case NodeKind::TypeReference: return evaluate_type_name(node.as<ast::TypeReference>(), scope);
    case NodeKind::Variable: return read_variable(node.as<ast::Variable>(), scope);
    case NodeKind::Interpolation: return interpolate_parts(node.as<ast::Interpolation>(), scope);
    case NodeKind::Heredoc: return evaluate_heredoc(node.as<ast::Heredoc>(), scope);
    case NodeKind::ArrayLiteral: return build_array(node.as<ast::ArrayLiteral>(), scope);
    case NodeKind::HashLiteral: return build_hash(node.as<ast::HashLiteral>(), scope);
    case NodeKind::Parenthesized: return operand();
    case NodeKind::Not: return Value::boolean(!operand().truthy());
    case NodeKind::Negate: return negate(operand(), node.location, scope);
    case NodeKind::Splat: return splat(operand());
    case NodeKind::Operation: return evaluate_operation(node.as<ast::Operation>(), scope);
    case NodeKind::Assignment: return evaluate_assignment(node.as<ast::Assignment>(), scope);
    case NodeKind::Relationship: return evaluate_relationship(node.as<ast::Relationship>(), scope);
    case NodeKind::Access: return evaluate_access(node.as<ast::Access>(), scope);
    case NodeKind::Call: return evaluate_call(node.as<ast::Call>(), scope);
    case NodeKind::Block: return evaluate_block(node.as<ast::Block>(), scope);
    case NodeKind::If: return evaluate_if(node.as<ast::If>(), scope);
    case NodeKind::Case: return evaluate_case(node.as<ast::Case>(), scope);
    case NodeKind::Selector: return evaluate_selector(node.as<ast::Selector>(), scope);
    case NodeKind::Resource: return evaluate_resource(node.as<ast::Resource>(), scope);
    case NodeKind::ResourceDefaults: return evaluate_defaults(node.as<ast::ResourceDefaults>(), scope);
    case NodeKind::ResourceOverride: return evaluate_override(node.as<ast::ResourceOverride>(), scope);
    case NodeKind::Collector: return evaluate_collector(node.as<ast::Collector>(), scope);
    case NodeKind::RenderText: return render_value(node.as<ast::RenderText>().text, scope);
    case NodeKind::RenderValue: return render_value(operand(), scope);
    default: assert(node.is_definition()); return {};
  }
}

}  // namespace

Value evaluate(const ast::Node& node, Scope& scope) {
  if (node.kind == ast::NodeKind::Literal) return node.as<ast::Literal>().value;
  try {
    check_stack();
    check_compile_limits();
    return evaluate_by_kind(node, scope);
  } catch (Error& error) {
    error.at(node.location);
    wording::leave_expression(error, node);
    throw;
  }
}

void evaluate_into(Array& out, ast::Nodes nodes, Scope& scope) {
  out.reserve(out.size() + nodes.size());
  for (const ast::Node* node : nodes) {
    Value value = evaluate(*node, scope);
    if (unparenthesized(*node).kind == ast::NodeKind::Splat) {
      out.insert(out.end(), value.as_array().begin(), value.as_array().end());
    } else {
      out.push_back(std::move(value));
    }
  }
}

const ast::Node& unparenthesized(const ast::Node& node) {
  const ast::Node* inner = &node;
  while (inner->kind == ast::NodeKind::Parenthesized) inner = inner->as<ast::Unary>().operand;
  return *inner;
}

}  // namespace bunraku
