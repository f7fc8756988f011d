// Numbers, regexps, variables and strings with expressions in them.

#include <charconv>
#include <climits>

#include "support/number_text.h"
#include "support/text.h"
#include "syntax/grammar.h"
#include "value/conversion.h"
#include "value/regexp.h"

namespace bunraku::ast {
namespace {

/// The group that `$name` stands for; negative if the name is not a plain decimal number.
int match_index_of(std::string_view name) {
  if (!is_numeral(name) || (name.size() > 1 && name[0] == '0')) return -1;
  int index = INT_MAX;
  std::from_chars(name.begin(), name.end(), index);
  return index;
}

}  // namespace

const Node* Parser::number() {
  const Location location = here();
  const std::string_view text = advance().text;
  const bool hex = text.size() > 2 && to_lower(text[1]) == 'x';
  if (!hex && text.find_first_of(".eE") != std::string_view::npos) {
    if (const std::optional<Value> value = parse_number(text)) return literal(location, *value);
    throw Error("number-invalid", "'{}' is not a valid Float", text).at(location);
  }
  const int radix = hex ? 16 : text.size() > 1 && text[0] == '0' ? 8 : 10;
  if (const auto value = plain_integer(text.substr(hex ? 2 : 0), radix))
    return literal(location, Value::integer(*value));
  return defer_error(Error("integer-overflow", "{} is outside the range of a 64-bit Integer", text).at(location));
}

const Node* Parser::regexp() {
  const Location location = here();
  Value value = Regexp::parse(token_->text);
  advance();
  return literal(location, std::move(value));
}

const Node* Parser::variable() {
  auto* node = make<Variable>(here());
  const std::string_view name = advance().text;
  const std::string_view relative = without_prefix(name, "::");
  node->name = Symbol(name);
  node->absolute = relative.size() < name.size();
  node->match_index = match_index_of(name);
  if (const size_t split = relative.rfind("::"); split != std::string_view::npos) {
    node->class_part = Symbol(relative.substr(0, split));
    node->last_part = Symbol(relative.substr(split + 2));
  } else {
    node->last_part = node->absolute ? Symbol(relative) : node->name;
  }
  return node;
}

const Node* Parser::interpolation() {
  auto* node = make<Interpolation>(here());
  NodeList parts;
  while (true) {
    const Token& text = advance();
    if (!text.text.empty()) parts.push_back(string_literal(text));
    if (text.kind == TokenKind::StringEnd) break;
    parts.push_back(assignment());
    if (!at(TokenKind::StringMiddle) && !at(TokenKind::StringEnd)) throw unexpected("'}'");
  }
  node->parts = store(parts);
  return node;
}

const Node* Parser::heredoc() {
  const Location location = here();
  const std::string_view syntax = advance().text;
  if (at(TokenKind::String)) {
    try {
      check_heredoc_syntax(syntax, token_->text, here());
    } catch (Error& error) {
      errors_.push_back(std::move(error));
    }
    return literal(location, Value::string(advance().text));
  }
  const Node* text = interpolation();
  if (syntax.empty()) return text;
  auto* node = make<Heredoc>(location);
  node->syntax = Symbol(syntax);
  node->text = text;
  return node;
}

}  // namespace bunraku::ast
