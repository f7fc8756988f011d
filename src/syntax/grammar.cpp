// The parser's entry points, its view of the tokens, and the makers of simple nodes.

#include "syntax/grammar.h"

#include "support/text.h"

namespace bunraku::ast {
namespace {

/// Strings are not quoted, since they may be secrets.
std::string describe_token(const Token& token) {
  switch (token.kind) {
    case TokenKind::End: return "end of input";
    case TokenKind::String:
    case TokenKind::StringStart: return "a string";
    case TokenKind::StringMiddle:
    case TokenKind::StringEnd: return "the end of '${...}'";
    case TokenKind::Heredoc: return "a heredoc";
    case TokenKind::RenderText: return "the template's text";
    case TokenKind::Variable: return fmt::format("'${}'", token.text);
    case TokenKind::Regex: return fmt::format("'/{}/'", token.text);
    default: return fmt::format("'{}'", token.text);
  }
}

}  // namespace

void Parser::manifest() {
  program_.body = statements(here());
  if (!at(TokenKind::End)) throw unexpected("a statement");
}

void Parser::epp() {
  if (at(TokenKind::Pipe)) {
    program_.parameters = parameters(TokenKind::Pipe);
    program_.declares_parameters = true;
  } else if (at(TokenKind::RenderText) && following() == TokenKind::Pipe) {
    advance();
    throw Error("syntax-error", "Syntax error at '|': a template's parameters must come before any text")
        .at(here())
        .note("white space counts as text; '<%-' and '-%>' remove it");
  }
  manifest();
}

void Parser::lone_expression() {
  program_.body = expression();
  if (!at(TokenKind::End)) throw unexpected("a single expression");
}

bool Parser::accept(TokenKind kind) {
  if (!at(kind)) return false;
  advance();
  return true;
}

const Token& Parser::expect(TokenKind kind, std::string_view wanted) {
  if (!at(kind)) throw unexpected(wanted);
  return advance();
}

void Parser::close(TokenKind kind, const Token& opening, std::string_view wanted) {
  if (accept(kind)) return;
  Error error = unexpected(wanted);
  const Location opened{tokens_.file, opening.offset};
  if (!at(TokenKind::Failure) && opened.line() != here().line()) {
    // In words, since editors' scripts take every "line: N" of a syntax error for an error.
    error.note(fmt::format("the '{}' on line {} is still open", opening.text, opened.line()));
  }
  throw Error(std::move(error));
}

Error Parser::unexpected(std::string_view wanted) const {
  if (at(TokenKind::Failure) && tokens_.failure) return *tokens_.failure;
  return Error("syntax-error", "Syntax error at {}: expected {}", describe_token(*token_), wanted).at(here());
}

/// Records `error` for later, and returns a placeholder node that passes every check.
const Node* Parser::defer_error(Error error) {
  const Node* placeholder = make<Call>(error.location());
  errors_.push_back(std::move(error));
  return placeholder;
}

void Parser::fill(Value& slot, Value value) {
  slot = std::move(value);
  if (slot.identity() != nullptr) program_.arena.own(slot);
}

const Node* Parser::literal(Location location, Value value) {
  auto* node = make<Literal>(location);
  fill(node->value, std::move(value));
  return node;
}

const Node* Parser::string_literal(const Token& token) {
  return literal({tokens_.file, token.offset}, Value::string(token.text));
}

const Node* Parser::bare_word(Location location, std::string_view text) {
  auto* node = make<BareWord>(location);
  fill(node->value, Value::string(text));
  node->name = Symbol(text);
  return node;
}

const Node* Parser::type_reference(Location location, std::string_view name) {
  auto* node = make<TypeReference>(location);
  node->name = Symbol(name);
  node->key = Symbol(ascii_lower(without_prefix(name, "::")));
  return node;
}

const Node* Parser::unary(NodeKind kind, Location location, const Node* operand) {
  auto* node = program_.arena.make<Unary>();
  node->kind = kind;
  node->location = location;
  node->operand = operand;
  return node;
}

const Node* Parser::access(const Node* receiver, const NodeList& keys) {
  auto* node = make<Access>(receiver->location);
  node->receiver = receiver;
  node->keys = store(keys);
  return node;
}

const Node* Parser::hash(Location location, const std::vector<Entry>& entries) {
  auto* node = make<HashLiteral>(location);
  node->entries = store(entries);
  return node;
}

}  // namespace bunraku::ast
