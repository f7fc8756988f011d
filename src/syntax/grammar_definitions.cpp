// Classes, defined types, functions, nodes, type aliases, and parameter lists.

#include "syntax/grammar.h"

namespace bunraku::ast {

const Node* Parser::define(const Node* definition) {
  program_.definitions.push_back(definition);
  return definition;
}

bool Parser::is_definition_name(TokenKind kind) {
  return kind == TokenKind::Name || kind == TokenKind::Word || kind == TokenKind::TypeName;
}

std::string_view Parser::definition_name() {
  if (at(TokenKind::String)) throw unexpected("a name without quotes");
  if (!is_definition_name(token_->kind)) throw unexpected("a name");
  return advance().text;
}

std::string Parser::nested_name(std::string_view name) const {
  return enclosing_class_.empty() ? std::string(name) : fmt::format("{}::{}", enclosing_class_, name);
}

const Node* Parser::class_definition() {
  auto* node = make<ClassDefinition>(here());
  advance();
  node->name = Symbol(nested_name(definition_name()));
  std::string outer = std::exchange(enclosing_class_, node->name.str());
  node->parameters = parenthesized_parameters();
  if (accept(TokenKind::Inherits)) node->parent = Symbol(at(TokenKind::Default) ? advance().text : definition_name());
  node->body = block();
  enclosing_class_ = std::move(outer);
  return define(node);
}

const Node* Parser::defined_type() {
  auto* node = make<DefinedType>(here());
  advance();
  node->name = Symbol(nested_name(definition_name()));
  node->parameters = parenthesized_parameters();
  node->body = block();
  return define(node);
}

const Node* Parser::function_definition() {
  auto* node = make<FunctionDefinition>(here());
  advance();
  node->name = Symbol(definition_name());
  node->parameters = parenthesized_parameters();
  node->return_type = return_type();
  node->body = block();
  return define(node);
}

const Node* Parser::node_definition() {
  auto* node = make<NodeDefinition>(here());
  advance();
  NodeList hosts{host_name()};
  while (accept(TokenKind::Comma) && !at(TokenKind::OpenBrace) && !at(TokenKind::Inherits)) {
    hosts.push_back(host_name());
  }
  node->hosts = store(hosts);
  if (accept(TokenKind::Inherits)) {
    defer_error(Error("puppet3-node-inheritance", "node inheritance is no longer supported")
                    .at(host_name()->location)
                    .note("move what the nodes share into a class, and include that class in each of them"));
  }
  node->body = block();
  return define(node);
}

const Node* Parser::host_name() {
  switch (token_->kind) {
    case TokenKind::String:
    case TokenKind::StringStart:
    case TokenKind::Word:
    case TokenKind::Regex:
    case TokenKind::Default: return primary();
    case TokenKind::Heredoc:
      return defer_error(Error("node-name-invalid", "a node's name cannot be a heredoc").at(heredoc()->location));
    default: break;
  }
  const Location location = here();
  std::string name;
  do {
    if (!at(TokenKind::Name) && !at(TokenKind::Number)) throw unexpected("a node's name, in quotes");
    name += fmt::format("{}{}", name.empty() ? "" : ".", advance().text);
  } while (accept(TokenKind::Dot));
  return literal(location, Value::string(name));
}

const Node* Parser::type_statement() {
  const Location location = here();
  advance();
  if (!at(TokenKind::TypeName))
    throw unexpected("a type's name after 'type'").note("as a value, write 'type' in quotes");
  const Node* name = declared_type();
  const auto* reference = name->get_if<TypeReference>();
  if (reference != nullptr && (at(TokenKind::Inherits) || at(TokenKind::OpenBrace))) {
    if (accept(TokenKind::Inherits)) expect(TokenKind::TypeName, "a type's name");
    block();
    return defer_error(Error("type-body", "Puppet gives this form of 'type' no meaning")
                           .at(location)
                           .note("write 'type Name = Object[{ ... }]' or 'type Name = Parent { ... }'"));
  }
  expect(TokenKind::Assign, "'='");
  if (reference == nullptr) {
    auto* node = make<TypeMapping>(location);
    node->runtime_type = name;
    node->mapping = at(TokenKind::TypeName) ? declared_type(true) : aliased_type(location);
    return define(node);
  }
  auto* node = make<TypeAlias>(location);
  node->name = reference->name;
  node->key = reference->key;
  node->type = aliased_type(location);
  return define(node);
}

/// What follows `type Name =`, with the short forms of object types written out.
const Node* Parser::aliased_type(Location statement) {
  if (at(TokenKind::OpenBracket) || at(TokenKind::OpenBracketAfterSpace)) return primary();
  const Node* parent = at(TokenKind::OpenBrace) ? type_reference(statement, "Object") : declared_type(true);
  const auto* reference = parent->get_if<TypeReference>();
  if (reference == nullptr || !at(TokenKind::OpenBrace)) return parent;

  const auto& body = hash_literal()->as<HashLiteral>();
  if (reference->name == "Object" || reference->name == "TypeSet") return access(parent, {&body});
  std::vector<Entry> entries(body.entries.begin(), body.entries.end());
  entries.push_back({bare_word(body.location, "parent"), parent, body.location});
  return access(type_reference(statement, "Object"), {hash(body.location, entries)});
}

/// `Type` or `Type[...]`.
const Node* Parser::declared_type(bool trailing_comma) {
  const Location location = here();
  const Node* name = type_reference(location, expect(TokenKind::TypeName, "a type").text);
  return at(TokenKind::OpenBracket) ? access(name, list(ListOf::Keys, TokenKind::CloseBracket, trailing_comma)) : name;
}

/// Null if none comes next.
const Node* Parser::return_type() { return accept(TokenKind::ShiftRight) ? declared_type() : nullptr; }

Parameters Parser::parenthesized_parameters() {
  if (!at(TokenKind::OpenParen) && !at(TokenKind::OpenParenOnNewLine)) return {};
  return parameters(TokenKind::CloseParen);
}

/// From the opening parenthesis or bar to `end`.
Parameters Parser::parameters(TokenKind end) {
  const Token& opening = advance();
  std::vector<Parameter> all;
  while (!at(end)) {
    Parameter& parameter = all.emplace_back();
    if (at(TokenKind::TypeName)) parameter.type = declared_type();
    parameter.captures_rest = accept(TokenKind::Star);
    parameter.location = here();
    parameter.name = Symbol(expect(TokenKind::Variable, "a parameter, such as $name").text);
    if (accept(TokenKind::Assign)) parameter.default_value = expression();
    if (!accept(TokenKind::Comma)) break;
  }
  close(end, opening, end == TokenKind::Pipe ? "',' or '|'" : "',' or ')'");
  return store(all);
}

}  // namespace bunraku::ast
