// Resources, defaults, overrides and collectors.

#include "support/stack_guard.h"
#include "syntax/grammar.h"

namespace bunraku::ast {

const Node* Parser::resource() {
  if (at(TokenKind::At) || at(TokenKind::AtAt)) return marked_resource();
  const Node* node = nullptr;
  if (at(TokenKind::Class) && following() == TokenKind::OpenBrace) {
    const Location location = here();
    node = bare_word(location, advance().text);
  } else {
    node = expression();
  }
  while (at(TokenKind::OpenBrace)) node = resource_braces(node);
  return node;
}

const Node* Parser::marked_resource() {
  check_stack();
  const Location location = here();
  const Token& mark = advance();
  const Node* inner = resource();
  if (inner->kind == NodeKind::ResourceDefaults || inner->kind == NodeKind::ResourceOverride) {
    return defer_error(Error("not-virtual", "defaults and overrides cannot be virtual or exported").at(location));
  }
  const auto* plain = inner->get_if<Resource>();
  if (plain == nullptr) {
    throw Error("syntax-error", "'{}' must be followed by a resource with a title", mark.text).at(location);
  }
  auto* node = make<Resource>(location);
  node->form = mark.kind == TokenKind::At ? ResourceForm::Virtual : ResourceForm::Exported;
  node->type = plain->type;
  node->bodies = plain->bodies;
  return node;
}

const Node* Parser::resource_braces(const Node* head) {
  const Token& brace = advance();
  const auto* word = head->get_if<BareWord>();
  if (at_attributes()) {
    if (word != nullptr && word->name == "class") throw unexpected("the name of a class, and a colon");
    const Attributes settings = attributes();
    close(TokenKind::CloseBrace, brace, "',' or '}'");
    return untitled_resource(head, brace, settings);
  }
  std::vector<ResourceBody> bodies;
  do {
    const Node* title = expression();
    expect(TokenKind::Colon, "':' after the title");
    bodies.push_back({.title = title, .attributes = attributes()});
  } while (accept(TokenKind::Semicolon) && !at(TokenKind::CloseBrace));
  close(TokenKind::CloseBrace, brace, "',' or '}'");
  auto* node = make<Resource>(head->location);
  node->type = head;
  node->bodies = store(bodies);
  return node;
}

const Node* Parser::untitled_resource(const Node* head, const Token& brace, Attributes settings) {
  if (head->kind == NodeKind::TypeReference) {
    auto* node = make<ResourceDefaults>(head->location);
    node->type = head;
    node->attributes = settings;
    return node;
  }
  if (head->kind == NodeKind::Access) {
    auto* node = make<ResourceOverride>(head->location);
    node->resources = head;
    node->attributes = settings;
    return node;
  }
  if (head->kind != NodeKind::BareWord) {
    throw Error("syntax-error", "only a resource type or a reference can take attributes in braces").at(head->location);
  }

  // `notice { a => 1 }` passes a hash.
  const Location location{tokens_.file, brace.offset};
  std::vector<Entry> entries;
  for (const Attribute& setting : settings) {
    if (setting.op != AttributeOperator::Set) {
      throw Error("resource-without-title", "this resource has no title").at(location);
    }
    entries.push_back({literal(location, Value::string(setting.name)), setting.value, location});
  }
  return statement_call(head->as<BareWord>(), {hash(location, entries)});
}

/// Whether attributes come next, and not a title.
bool Parser::at_attributes() const {
  if (at(TokenKind::CloseBrace) || at(TokenKind::Comma)) return true;
  if (!at(TokenKind::Name) && !at(TokenKind::Star) && !is_keyword(token_->kind)) return false;
  return following() == TokenKind::FatArrow || following() == TokenKind::PlusArrow;
}

Attributes Parser::attributes() {
  std::vector<Attribute> settings;
  accept(TokenKind::Comma);  // Puppet's grammar allows one before the first attribute.
  while (at(TokenKind::Name) || at(TokenKind::Star) || is_keyword(token_->kind)) {
    Attribute setting{.op = AttributeOperator::Splat, .location = here()};
    if (!accept(TokenKind::Star)) {
      setting.name = Symbol(advance().text);
      setting.op = accept(TokenKind::PlusArrow) ? AttributeOperator::Append : AttributeOperator::Set;
    }
    if (setting.op != AttributeOperator::Append) expect(TokenKind::FatArrow, "'=>'");
    setting.value = expression();
    settings.push_back(setting);
    if (!accept(TokenKind::Comma)) return store(settings);
  }
  if (!at(TokenKind::CloseBrace) && !at(TokenKind::Semicolon) && !at(TokenKind::End)) {
    throw unexpected("the name of an attribute, or '}'");
  }
  return store(settings);
}

const Node* Parser::collector(const Node* type) {
  auto* node = make<Collector>(type->location);
  const Token& opening = advance();
  node->exported = opening.kind == TokenKind::OpenExportedQuery;
  const TokenKind end = node->exported ? TokenKind::CloseExportedQuery : TokenKind::CloseQuery;
  if (!at(end)) node->query = expression();
  close(end, opening, node->exported ? "'|>>'" : "'|>'");
  if (at(TokenKind::OpenBrace)) {
    const Token& brace = advance();
    node->attributes = attributes();
    close(TokenKind::CloseBrace, brace, "',' or '}'");
  }
  node->type = type->get_if<TypeReference>();
  if (node->type != nullptr) return node;
  return defer_error(
      Error("collector-type", "a collector needs a type's name, with a capital: File <| |>").at(type->location));
}

}  // namespace bunraku::ast
