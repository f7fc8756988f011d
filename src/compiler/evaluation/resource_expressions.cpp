#include "compiler/evaluation/resource_expressions.h"

#include <algorithm>

#include "compiler/collectors.h"
#include "compiler/compiler.h"
#include "compiler/evaluation/evaluator.h"
#include "compiler/overrides.h"
#include "compiler/relationships.h"
#include "compiler/wording/messages.h"
#include "environment/settings.h"
#include "support/error.h"
#include "support/log.h"
#include "support/stack_guard.h"
#include "value/display.h"

namespace bunraku {
namespace {

AttributeValues evaluate_attributes(ast::Attributes attributes, Scope& scope) {
  AttributeValues values;
  values.reserve(attributes.size());
  for (const ast::Attribute& attribute : attributes) {
    const Value value = evaluate(*attribute.value, scope);
    const auto add = [&](Symbol name, const Value& given) {
      values.push_back({name, to_attribute_value(given), &scope.source(), attribute.location,
                        attribute.op == ast::AttributeOperator::Append});
    };
    if (attribute.op != ast::AttributeOperator::Splat) {
      add(attribute.name, value);
      continue;
    }
    if (!value.is_hash())
      throw Error("splat-needs-hash", "`* =>` expects a Hash, got {}", a_type_label(value))
          .at(attribute.value->location);
    for (const auto& entry : value.as_hash()) add(attribute_name(entry.key), entry.value);
  }
  return values;
}

AttributeValues evaluate_distinct_attributes(ast::Attributes attributes, Scope& scope) {
  AttributeValues values = evaluate_attributes(attributes, scope);
  SymbolMap<Location> seen;
  seen.reserve(values.size());
  for (const AttributeValue& value : values) {
    if (const Location* earlier = seen.find(value.name)) {
      throw Error("attribute-repeated", "the attribute '{}' is set twice", value.name)
          .note("here", *earlier)
          .note("and here", value.location);
    }
    seen.set(value.name, value.location);
  }
  return values;
}

/// For errors: a type as it is written, and any other value by the name of its type.
std::string operand_label(const Value& value) {
  return value.is(Kind::Type) ? value.as<Type>().to_source() : a_type_label(value);
}

/// The name in `file { ... }`, `File { 'title': }` or `Resource[$name] { ... }`.
std::string resource_type_name(const ast::Node& node, Scope& scope) {
  if (const auto* word = node.get_if<ast::BareWord>()) return word->name.str();
  const auto* access = node.get_if<ast::Access>();
  const Value value = evaluate(node, scope);
  const Type* type = value.get_if<Type>();
  if ((access != nullptr ? *access->receiver : node).kind != ast::NodeKind::TypeReference || type == nullptr ||
      !type->is_resource_or_class() || type->is_reference() || type->resource_type().empty()) {
    throw Error("not-a-resource-type", "expected the name of a resource type, got {}", operand_label(value))
        .at(node.location)
        .note("for a type whose name is in a variable, write Resource[$name] { ... }");
  }
  return std::string(type->resource_type());
}

/// The titles of one body, `default` among them.
Array evaluate_titles(const ast::Node& node, Scope& scope) {
  const Value given = evaluate(node, scope);
  Array titles = flatten(given);
  for (const Value& title : titles) {
    if (title.is_default() || (title.is_string() && !title.as_string().empty())) continue;
    const std::string found = title.is_string() ? "empty" : title.is_undef() ? "undef" : a_type_label(title);
    throw worded(Error("bad-title", "a title must be a String with something in it, but this is {}", found), [&] {
      return wording::bad_title(given, &title - titles.data(), node.location);
    }).at(node.location);
  }
  return titles;
}

/// `own` laid over the attributes of the `default:` body.
AttributeValues with_shared_attributes(const AttributeValues& shared, AttributeValues own) {
  if (shared.empty()) return own;
  // Of two with one name, the resource keeps the later. A shared `tag` must not even be seen, as setting it tags.
  AttributeValues all = shared;
  std::erase_if(all, [&](const AttributeValue& attribute) {
    return std::ranges::any_of(own, [&](const AttributeValue& other) { return other.name == attribute.name; });
  });
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

void warn_without_store(const Scope& scope, Location location, std::string_view consequence) {
  if (scope.compiler().settings().boolean("storeconfigs")) return;
  log::warning_once("storeconfigs " + location.describe(), fmt::format("storeconfigs is not set, so {}", consequence),
                    location);
}

Query evaluate_query(const ast::Node& node, Scope& scope) {
  check_stack();
  const auto* operation = unparenthesized(node).get_if<ast::Operation>();
  if (operation == nullptr)
    throw Error("bad-query", "a query must compare an attribute with == or !=").at(node.location);
  Query query{.op = operation->op};
  if (query.op == ast::Operator::And || query.op == ast::Operator::Or) {
    query.operands.push_back(evaluate_query(*operation->left, scope));
    query.operands.push_back(evaluate_query(*operation->right, scope));
    return query;
  }
  query.attribute = attribute_name(evaluate(*operation->left, scope));
  query.value = evaluate(*operation->right, scope);
  if (unparenthesized(*operation->right).kind == ast::NodeKind::Access) query.value = to_attribute_value(query.value);
  return query;
}

/// One side of an arrow: distinct references and collectors.
Array relationship_operands(const Value& value, Scope& scope) {
  Hash distinct;
  for (Value operand : flatten(value)) {
    if (operand.is_string()) operand = scope.compiler().loader().parse(operand.as_string());
    const Type* type = operand.get_if<Type>();
    if (type != nullptr ? !type->is_resource_or_class() : operand.get_if<Collector>() == nullptr) {
      throw Error("bad-relationship-operand", "an arrow joins resources, classes and collectors, not {}",
                  operand_label(operand));
    }
    distinct.set(std::move(operand), {});
  }
  return distinct.keys();
}

}  // namespace

Value evaluate_resource(const ast::Resource& node, Scope& scope) {
  const std::string type = resource_type_name(*node.type, scope);
  const bool exported = node.form == ast::ResourceForm::Exported;
  if (exported) warn_without_store(scope, node.location, "this resource is not exported");

  std::vector<std::pair<Array, AttributeValues>> bodies;
  AttributeValues shared;
  Hash seen;
  for (const ast::ResourceBody& body : node.bodies) {
    Array titles = evaluate_titles(*body.title, scope);
    for (const Value& title : titles) {
      if (seen.contains(title))
        throw Error("title-repeated", "the title '{}' appears twice in this declaration", display(title));
      seen.set(title, {});
    }
    AttributeValues attributes = evaluate_distinct_attributes(body.attributes, scope);
    if (std::erase(titles, Value::default_value()) > 0) shared = attributes;
    bodies.emplace_back(std::move(titles), std::move(attributes));
  }

  Array references;
  for (auto& [titles, attributes] : bodies) {
    const Compiler::Request request{.type = type,
                                    .attributes = with_shared_attributes(shared, std::move(attributes)),
                                    .location = node.location,
                                    .is_virtual = node.form != ast::ResourceForm::Regular,
                                    .exported = exported};
    if (titles.empty() && canonical_name(type) != "class") scope.compiler().loader().require_resource_type(type);
    for (const Value& title : titles) references.push_back(scope.compiler().declare(scope, request, title).as_value());
  }
  return Value::array(std::move(references));
}

Value evaluate_defaults(const ast::ResourceDefaults& node, Scope& scope) {
  Value value = evaluate(*node.type, scope);
  const Type* type = value.get_if<Type>();
  if (type == nullptr || !type->is(Sort::Resource) || type->is_reference() || type->resource_type().empty()) {
    throw Error("not-a-resource-type", "only a resource type can have defaults, not {}", display(value))
        .at(node.type->location);
  }
  for (const AttributeValue& attribute : evaluate_attributes(node.attributes, scope))
    scope.add_default(Symbol(type->resource_type()), attribute);
  return value;
}

Value evaluate_override(const ast::ResourceOverride& node, Scope& scope) {
  Value references = evaluate(*node.resources, scope);
  const AttributeValues attributes = evaluate_distinct_attributes(node.attributes, scope);
  for (const Value& reference : flatten(references)) {
    const Type* type = reference.get_if<Type>();
    if (type == nullptr || !type->is(Sort::Resource) || !type->is_reference()) {
      throw Error("not-overridable", "only a resource can be overridden, not {}", operand_label(reference));
    }
    scope.compiler().overrides().add(*type,
                                     {.attributes = attributes, .source = &scope.source(), .location = node.location});
  }
  return references;
}

Value evaluate_collector(const ast::Collector& node, Scope& scope) {
  if (node.type->key == "class") throw Error("class-collected", "classes cannot be collected");
  Compiler& compiler = scope.compiler();
  if (node.exported) warn_without_store(scope, node.location, "this collects nothing");
  const Ref<Collector> collector =
      make_ref<Collector>(scope, compiler.loader().require_resource_type(node.type->key).name);
  collector->location = node.location;
  if (!node.attributes.empty()) {
    collector->change = Override{.attributes = evaluate_distinct_attributes(node.attributes, scope),
                                 .source = &scope.source(),
                                 .location = node.location};
  }
  if (node.query != nullptr) collector->query = evaluate_query(*node.query, scope);
  collector->exported = node.exported;
  if (!node.exported || compiler.settings().boolean("storeconfigs")) compiler.collectors().add(collector);
  return collector;
}

Value evaluate_relationship(const ast::Relationship& node, Scope& scope) {
  const Value left_value = evaluate(*node.left, scope);
  const Value right_value = evaluate(*node.right, scope);
  Array left = relationship_operands(left_value, scope);
  Array right = relationship_operands(right_value, scope);
  scope.compiler().relationships().add({.first = node.reversed ? right : left,
                                        .second = node.reversed ? left : right,
                                        .notifies = node.notifies,
                                        .location = node.location});

  // A chain passes over a link that is empty, or that turns out to collect nothing.
  if (right.empty()) return Value::array(std::move(left));
  if (right.size() == 1 && right[0].get_if<Collector>() != nullptr) {
    scope.compiler().collectors().set_fallbacks(right[0], std::move(left));
  }
  return Value::array(std::move(right));
}

}  // namespace bunraku
