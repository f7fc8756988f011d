#include "syntax/walk.h"

namespace bunraku::ast {
namespace {

/// Hands on the nodes in any part of a node.
struct PartVisitor {
  FunctionRef<void(const Node&)> visit;

  void part(const Node* node) const {
    if (node != nullptr) visit(*node);
  }
  void part(const Entry& entry) const { parts(entry.key, entry.value); }
  void part(const Parameter& parameter) const { parts(parameter.type, parameter.default_value); }
  void part(const CaseOption& option) const { parts(option.values, option.body); }
  void part(const Attribute& attribute) const { part(attribute.value); }
  void part(const ResourceBody& body) const { parts(body.title, body.attributes); }
  template <class T>
  void part(std::span<const T> items) const {
    for (const T& item : items) part(item);
  }
  template <class... Parts>
  void parts(const Parts&... all) const {
    (part(all), ...);
  }
};

}  // namespace

void each_child(const Node& node, FunctionRef<void(const Node&)> visit) {
  const PartVisitor each{visit};
  switch (node.kind) {
    case NodeKind::Literal:
    case NodeKind::BareWord:
    case NodeKind::TypeReference:
    case NodeKind::Variable:
    case NodeKind::RenderText: return;
    case NodeKind::Interpolation: return each.part(node.as<Interpolation>().parts);
    case NodeKind::Heredoc: return each.part(node.as<Heredoc>().text);
    case NodeKind::ArrayLiteral: return each.part(node.as<ArrayLiteral>().items);
    case NodeKind::HashLiteral: return each.part(node.as<HashLiteral>().entries);
    case NodeKind::Parenthesized:
    case NodeKind::Not:
    case NodeKind::Negate:
    case NodeKind::Splat:
    case NodeKind::RenderValue: return each.part(node.as<Unary>().operand);
    case NodeKind::Operation: return each.parts(node.as<Operation>().left, node.as<Operation>().right);
    case NodeKind::Assignment: return each.parts(node.as<Assignment>().target, node.as<Assignment>().value);
    case NodeKind::Relationship: return each.parts(node.as<Relationship>().left, node.as<Relationship>().right);
    case NodeKind::Access: return each.parts(node.as<Access>().receiver, node.as<Access>().keys);
    case NodeKind::Call: return each.parts(node.as<Call>().receiver, node.as<Call>().arguments, node.as<Call>().lambda);
    case NodeKind::Lambda:
      return each.parts(node.as<Lambda>().parameters, node.as<Lambda>().return_type, node.as<Lambda>().body);
    case NodeKind::Block: return each.part(node.as<Block>().statements);
    case NodeKind::If: return each.parts(node.as<If>().test, node.as<If>().then, node.as<If>().otherwise);
    case NodeKind::Case: return each.parts(node.as<Case>().test, node.as<Case>().options);
    case NodeKind::Selector: return each.parts(node.as<Selector>().test, node.as<Selector>().entries);
    case NodeKind::Resource: return each.parts(node.as<Resource>().type, node.as<Resource>().bodies);
    case NodeKind::ResourceDefaults:
      return each.parts(node.as<ResourceDefaults>().type, node.as<ResourceDefaults>().attributes);
    case NodeKind::ResourceOverride:
      return each.parts(node.as<ResourceOverride>().resources, node.as<ResourceOverride>().attributes);
    case NodeKind::Collector:
      return each.parts(node.as<Collector>().type, node.as<Collector>().query, node.as<Collector>().attributes);
    case NodeKind::ClassDefinition:
    case NodeKind::DefinedType:
      return each.parts(node.as<NamedDefinition>().parameters, node.as<NamedDefinition>().body);
    case NodeKind::FunctionDefinition: {
      const auto& function = node.as<FunctionDefinition>();
      return each.parts(function.parameters, function.return_type, function.body);
    }
    case NodeKind::NodeDefinition: return each.parts(node.as<NodeDefinition>().hosts, node.as<NodeDefinition>().body);
    case NodeKind::TypeAlias: return each.part(node.as<TypeAlias>().type);
    case NodeKind::TypeMapping: return each.parts(node.as<TypeMapping>().runtime_type, node.as<TypeMapping>().mapping);
  }
}

const Value* literal_string(const Node& node) {
  if (const auto* word = node.get_if<BareWord>()) return &word->value;
  const auto* literal = node.get_if<Literal>();
  return literal != nullptr && literal->value.is_string() ? &literal->value : nullptr;
}

}  // namespace bunraku::ast
