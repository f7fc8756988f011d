// Operators, calls and containers.

#include "support/stack_guard.h"
#include "syntax/grammar.h"

namespace bunraku::ast {
namespace {

constexpr int kSelectorPower = 3;
constexpr int kPrefixPower = 11;

struct Binding {
  int power;  ///< Higher binds tighter; 0 for a token that is no binary operator.
  Operator op;
};

constexpr Binding binding_of(TokenKind kind) {
  switch (kind) {
    case TokenKind::Or: return {1, Operator::Or};
    case TokenKind::And: return {2, Operator::And};
    case TokenKind::Less: return {4, Operator::Less};
    case TokenKind::LessEqual: return {4, Operator::LessEqual};
    case TokenKind::Greater: return {4, Operator::Greater};
    case TokenKind::GreaterEqual: return {4, Operator::GreaterEqual};
    case TokenKind::Equal: return {5, Operator::Equal};
    case TokenKind::NotEqual: return {5, Operator::NotEqual};
    case TokenKind::ShiftLeft: return {6, Operator::ShiftLeft};
    case TokenKind::ShiftRight: return {6, Operator::ShiftRight};
    case TokenKind::Plus: return {7, Operator::Add};
    case TokenKind::Minus: return {7, Operator::Subtract};
    case TokenKind::Star: return {8, Operator::Multiply};
    case TokenKind::Slash: return {8, Operator::Divide};
    case TokenKind::Percent: return {8, Operator::Modulo};
    case TokenKind::Match: return {9, Operator::Match};
    case TokenKind::NotMatch: return {9, Operator::NotMatch};
    case TokenKind::In: return {10, Operator::In};
    default: return {0, Operator::Add};
  }
}

bool names_type(const Node& node) {
  const auto* access = node.get_if<Access>();
  return (access != nullptr ? access->receiver : &node)->kind == NodeKind::TypeReference;
}

}  // namespace

const Node* Parser::expression(int tighter_than) {
  check_stack();
  const Node* left = prefixed();
  while (true) {
    if (const Binding binding = binding_of(token_->kind); binding.power > tighter_than) {
      auto* node = make<Operation>(here());
      advance();
      node->op = binding.op;
      node->left = left;
      node->right = expression(binding.power);
      left = node;
    } else if (at(TokenKind::OpenBracket)) {
      left = access(left, list(ListOf::Keys, TokenKind::CloseBracket, true));
    } else if (at(TokenKind::OpenParen)) {
      left = call(left);
    } else if (at(TokenKind::Dot)) {
      left = method_call(left);
    } else if (at(TokenKind::OpenQuery) || at(TokenKind::OpenExportedQuery)) {
      left = collector(left);
    } else if (at(TokenKind::Question) && kSelectorPower > tighter_than) {
      left = selector(left);
    } else {
      return left;
    }
  }
}

const Node* Parser::prefixed() {
  const Location location = here();
  if (accept(TokenKind::Not)) return unary(NodeKind::Not, location, expression(kPrefixPower));
  if (accept(TokenKind::Minus)) return unary(NodeKind::Negate, location, expression(kPrefixPower));
  if (accept(TokenKind::Star)) return unary(NodeKind::Splat, location, expression(kPrefixPower));
  return primary();
}

const Node* Parser::primary() {
  const Location location = here();
  switch (token_->kind) {
    case TokenKind::Variable: return variable();
    case TokenKind::Name: return bare_word(location, advance().text);
    case TokenKind::TypeName: return type_reference(location, advance().text);
    case TokenKind::String:
    case TokenKind::Word: return string_literal(advance());
    case TokenKind::StringStart: return interpolation();
    case TokenKind::Heredoc: return heredoc();
    case TokenKind::Number: return number();
    case TokenKind::Regex: return regexp();
    case TokenKind::Boolean: return literal(location, Value::boolean(advance().text == "true"));
    case TokenKind::Undef:
    case TokenKind::Default:
      return literal(location, advance().kind == TokenKind::Default ? Value::default_value() : Value());
    case TokenKind::OpenParen:
    case TokenKind::OpenParenOnNewLine: {
      const Token& paren = advance();
      const Node* inner = assignment();
      close(TokenKind::CloseParen, paren, "')'");
      return unary(NodeKind::Parenthesized, location, inner);
    }
    case TokenKind::OpenBracket:
    case TokenKind::OpenBracketAfterSpace: {
      auto* node = make<ArrayLiteral>(location);
      node->items = store(list(ListOf::Items, TokenKind::CloseBracket, true));
      return node;
    }
    case TokenKind::OpenBrace: return hash_literal();
    case TokenKind::If:
    case TokenKind::Unless: return conditional();
    case TokenKind::Case: return case_expression();
    case TokenKind::Class: return class_definition();
    case TokenKind::Define: return defined_type();
    case TokenKind::Function: return function_definition();
    case TokenKind::Node: return node_definition();
    case TokenKind::Type:
      return following() == TokenKind::OpenParen ? bare_word(location, advance().text) : type_statement();
    case TokenKind::Attr:
    case TokenKind::Private:
      return defer_error(
          Error("reserved-word", "'{}' is a reserved word: put it in quotes", advance().text).at(location));
    case TokenKind::RenderText: {
      auto* node = make<RenderText>(location);
      fill(node->text, Value::string(advance().text));
      return node;
    }
    case TokenKind::RenderOpen: return render_value();
    default: throw unexpected("an expression");
  }
}

const Node* Parser::call(const Node* callee) {
  auto* node = make<Call>(callee->location);
  node->arguments = store(list(ListOf::Arguments, TokenKind::CloseParen, true));
  node->lambda = lambda();
  if (const auto* word = callee->get_if<BareWord>()) {
    node->name = word->name;
  } else if (names_type(*callee)) {
    node->name = Symbol("new");
    node->receiver = callee;
  } else if (callee->kind == NodeKind::RenderText) {
    return defer_error(Error("not-callable", "code after a template's text cannot start with '('")
                           .at(callee->location)
                           .note("a template's parameters stand between bars: <%- | $a, $b | -%>"));
  } else {
    return defer_error(Error("not-callable", "only a function's name or a type can be called")
                           .at(callee->location)
                           .note("is a comma or an operator missing before the '('?"));
  }
  return node;
}

const Node* Parser::method_call(const Node* receiver) {
  auto* node = make<Call>(here());
  advance();
  if (!at(TokenKind::Name) && !at(TokenKind::Type)) throw unexpected("the name of a function after '.'");
  node->is_method = true;
  node->name = Symbol(advance().text);
  node->receiver = receiver;
  if (at(TokenKind::OpenParen)) {
    node->location = here();
    node->arguments = store(list(ListOf::Arguments, TokenKind::CloseParen, false));
  }
  node->lambda = lambda();
  return node;
}

/// Null if none comes next.
const Lambda* Parser::lambda() {
  if (!at(TokenKind::Pipe)) return nullptr;
  auto* node = make<Lambda>(here());
  node->parameters = parameters(TokenKind::Pipe);
  node->return_type = return_type();
  node->body = block();
  return node;
}

const Node* Parser::selector(const Node* test) {
  advance();
  const Token& brace = *token_;
  const bool braced = accept(TokenKind::OpenBrace);  // A lone entry needs no braces.
  std::vector<Entry> entries;
  do {
    const Node* key = expression();
    const Location arrow = here();
    expect(TokenKind::FatArrow, "'=>'");
    entries.push_back({key, expression(), arrow});
  } while (braced && accept(TokenKind::Comma) && !at(TokenKind::CloseBrace));
  if (braced) close(TokenKind::CloseBrace, brace, "',' or '}'");
  auto* node = make<Selector>(test->location);
  node->test = test;
  node->entries = store(entries);
  return node;
}

/// From the opening bracket to `end`. Each run of `key => value` entries becomes one hash.
Parser::NodeList Parser::list(ListOf what, TokenKind end, bool trailing_comma) {
  const Token& opening = advance();
  NodeList items;
  if (what != ListOf::Keys && accept(end)) return items;
  std::vector<Entry> entries;
  const auto end_entries = [&] {
    if (!entries.empty()) items.push_back(hash(entries.front().location, entries));
    entries.clear();
  };
  do {
    const Token& first = *token_;
    const Node* item = hash_operand();
    // Some operands may only be keys: the words `type` and `function`, and in an access all but plain expressions.
    const bool keyword = is_keyword(first.kind) && item->kind == NodeKind::Literal &&
                         item->as<Literal>().value.is_string() && what != ListOf::Items;
    const bool statement = item->kind == NodeKind::Assignment || item->kind == NodeKind::Relationship ||
                           (item->kind >= NodeKind::Resource && item->kind <= NodeKind::ResourceOverride);
    if (at(TokenKind::FatArrow) || keyword || (statement && what == ListOf::Keys)) {
      entries.push_back(hash_entry(item));
    } else {
      end_entries();
      items.push_back(item);
    }
  } while (accept(TokenKind::Comma) && !(trailing_comma && at(end)));
  close(end, opening, end == TokenKind::CloseParen ? "',' or ')'" : "',' or ']'");
  end_entries();
  return items;
}

/// In hashes and arrays, `type` and `function` are plain words unless they begin something.
const Node* Parser::hash_operand() {
  const bool word =
      (at(TokenKind::Type) && following() != TokenKind::OpenParen && following() != TokenKind::TypeName) ||
      (at(TokenKind::Function) && !is_definition_name(following()));
  return word ? string_literal(advance()) : assignment();
}

Entry Parser::hash_entry(const Node* key) {
  const Location arrow = here();
  expect(TokenKind::FatArrow, "'=>'");
  return {key, hash_operand(), arrow};
}

const Node* Parser::hash_literal() {
  const Location location = here();
  const Token& brace = advance();
  std::vector<Entry> entries;
  while (!at(TokenKind::CloseBrace)) {
    entries.push_back(hash_entry(hash_operand()));
    if (!accept(TokenKind::Comma)) break;
  }
  close(TokenKind::CloseBrace, brace, "',' or '}'");
  return hash(location, entries);
}

}  // namespace bunraku::ast
