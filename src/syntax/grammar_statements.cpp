// Lists of statements, assignments, relationships and conditionals.

#include "support/stack_guard.h"
#include "support/text.h"
#include "syntax/grammar.h"

namespace bunraku::ast {
namespace {

/// The functions that may be called without parentheses.
constexpr std::string_view kStatementFunctions[] = {
    "include", "contain", "require", "realize", "tag",    "debug", "info",  "notice",
    "warning", "err",     "fail",    "import",  "return", "next",  "break",
};

bool is_statement_function(const BareWord* word) {
  return word != nullptr && contains(kStatementFunctions, word->name.view());
}

/// Whether a token can neither continue a statement nor start one.
bool ends_statements(TokenKind kind) {
  switch (kind) {
    case TokenKind::End:
    case TokenKind::Stray:
    case TokenKind::CloseBrace:
    case TokenKind::CloseBracket:
    case TokenKind::CloseParen:
    case TokenKind::CloseQuery:
    case TokenKind::CloseExportedQuery:
    case TokenKind::Colon:
    case TokenKind::FatArrow:
    case TokenKind::PlusArrow:
    case TokenKind::Pipe:
    case TokenKind::Else:
    case TokenKind::Elsif:
    case TokenKind::Inherits: return true;
    default: return false;
  }
}

Error misplaced_comma(const BareWord* before, Location comma) {
  if (before == nullptr) return Error("syntax-error", "Syntax error at ',': statements take no commas").at(comma);
  return Error("call-needs-parentheses", "'{0}' cannot be called without parentheses: write {0}(...)",
               before->name.view())
      .at(comma);
}

}  // namespace

const Node* Parser::block() {
  const Location location = here();
  const Token& brace = expect(TokenKind::OpenBrace, "'{'");
  const Node* body = statements(location);
  close(TokenKind::CloseBrace, brace, "'}'");
  return body;
}

const Node* Parser::statements(Location location) {
  NodeList nodes;
  std::optional<Error> comma_error;  // It waits, since Puppet reports a syntax error further down the block first.
  while (!ends_statements(token_->kind)) {
    if (!nodes.empty()) accept(TokenKind::Semicolon);
    const BareWord* word = nodes.empty() ? nullptr : nodes.back()->get_if<BareWord>();
    const bool calls = is_statement_function(word);
    const Node* first = word != nullptr && word->name.view() == "plan" ? after_word_plan() : assignment();
    if (!calls && !at(TokenKind::Comma)) {
      nodes.push_back(first);
      continue;
    }
    if (!calls && !comma_error) comma_error = misplaced_comma(word, here());
    NodeList arguments{first};
    while (accept(TokenKind::Comma)) arguments.push_back(assignment());
    if (calls) nodes.back() = statement_call(*word, arguments);
  }
  if (comma_error) throw Error(*comma_error);
  auto* node = make<Block>(location);
  node->statements = store(nodes);
  return node;
}

const Node* Parser::statement_call(const BareWord& name, const NodeList& arguments) {
  if (!is_statement_function(&name)) {
    return defer_error(
        Error("resource-without-title", "this resource has no title")
            .at(name.location)
            .note(fmt::format("write {} {{ 'TITLE': ... }}; to set defaults, start the type with a capital",
                              name.name.view())));
  }
  auto* node = make<Call>(name.location);
  node->name = name.name;
  node->arguments = store(arguments);
  return node;
}

/// `plan` is a keyword only under Bolt. Puppet reads a plan as a bare word and a call, and fails somewhere in the call.
const Node* Parser::after_word_plan() {
  if (!at(TokenKind::Name) || following() != TokenKind::OpenParen) return assignment();
  try {
    return assignment();
  } catch (const Error& error) {
    throw Error("syntax-error", "Bolt plans are not supported").at(error.location());
  }
}

const Node* Parser::assignment() {
  check_stack();
  const Node* target = relationship();
  if (!at(TokenKind::Assign) && !at(TokenKind::AssignMore)) return target;
  auto* node = make<Assignment>(here());
  const Token& sign = advance();
  node->target = target;
  node->value = assignment();
  if (sign.kind == TokenKind::Assign) return node;
  return defer_error(Error("puppet3-append", "the operator '{}' is no longer supported", sign.text)
                         .at(node->location)
                         .note(fmt::format("assign to a new variable instead: $new = $old {} [...]", sign.text[0])));
}

const Node* Parser::relationship() {
  const Node* left = resource();
  while (at(TokenKind::Chain)) {
    auto* node = make<Relationship>(here());
    const std::string_view arrow = advance().text;
    node->reversed = arrow[0] == '<';
    node->notifies = arrow[0] == '~' || arrow[1] == '~';
    node->left = left;
    node->right = resource();
    left = node;
  }
  return left;
}

/// From `if`, `elsif` or `unless`.
const Node* Parser::conditional() {
  auto* node = make<If>(here());
  node->negated = advance().kind == TokenKind::Unless;
  node->test = expression();
  node->then = block();
  if (at(TokenKind::Elsif) && !node->negated) {
    node->otherwise = conditional();
  } else if (accept(TokenKind::Else)) {
    if (at(TokenKind::If)) throw unexpected("'{'").note("write 'elsif' for 'else if'");
    node->otherwise = block();
  }
  return node;
}

const Node* Parser::case_expression() {
  auto* node = make<Case>(here());
  advance();
  node->test = expression();
  const Token& brace = expect(TokenKind::OpenBrace, "'{'");
  std::vector<CaseOption> options;
  do {
    NodeList values{expression()};
    while (accept(TokenKind::Comma)) values.push_back(expression());
    expect(TokenKind::Colon, "':'");
    options.push_back({.values = store(values), .body = block()});
  } while (!at(TokenKind::CloseBrace) && !at(TokenKind::End));
  close(TokenKind::CloseBrace, brace, "'}'");
  node->options = store(options);
  return node;
}

const Node* Parser::render_value() {
  const Location location = here();
  advance();
  const Node* value = at(TokenKind::OpenBrace) && !braces_hold_hash() ? block() : expression();
  expect(TokenKind::RenderClose, "'%>'");
  return unary(NodeKind::RenderValue, location, value);
}

/// In `<%= { ... } %>` the braces may hold statements.
bool Parser::braces_hold_hash() const {
  int depth = 0;
  for (const Token* token = token_; token->kind != TokenKind::End && token->kind != TokenKind::Failure; ++token) {
    switch (token->kind) {
      case TokenKind::OpenBrace:
      case TokenKind::OpenParen:
      case TokenKind::OpenParenOnNewLine:
      case TokenKind::OpenBracket:
      case TokenKind::OpenBracketAfterSpace: ++depth; break;
      case TokenKind::CloseBrace:
      case TokenKind::CloseParen:
      case TokenKind::CloseBracket:
        if (--depth == 0) return token == token_ + 1;
        break;
      default:
        if (depth == 1 && token->kind == TokenKind::FatArrow) return true;
    }
  }
  return false;
}

}  // namespace bunraku::ast
