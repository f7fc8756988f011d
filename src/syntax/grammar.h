#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "syntax/lexer.h"
#include "syntax/parser.h"

namespace bunraku::ast {

/// Recursive descent over a list of tokens. It accepts what Puppet's grammar accepts, and stops at the same token.
///
/// From the loosest binding to the tightest: statement, assignment, relationship, resource, expression, primary.
class Parser {
 public:
  /// Syntax errors are thrown. `errors` receives what Puppet parses first and rejects afterwards.
  Parser(const Tokens& tokens, Program& program, std::vector<Error>& errors)
      : tokens_(tokens), token_(tokens.list.data()), program_(program), errors_(errors) {}

  void manifest();
  void epp();
  void lone_expression();
  /// The location of the next token.
  Location here() const { return {tokens_.file, token_->offset}; }

 private:
  using NodeList = std::vector<const Node*>;
  enum class ListOf : uint8_t { Arguments, Keys, Items };

  // grammar.cpp
  bool at(TokenKind kind) const { return token_->kind == kind; }
  /// The kind of the token after the next one, which must not be the last.
  TokenKind following() const { return token_[1].kind; }
  const Token& advance() { return *token_++; }
  bool accept(TokenKind kind);
  const Token& expect(TokenKind kind, std::string_view wanted);
  void close(TokenKind kind, const Token& opening, std::string_view wanted);
  Error unexpected(std::string_view wanted) const;
  const Node* defer_error(Error error);
  void fill(Value& slot, Value value);
  const Node* literal(Location location, Value value);
  const Node* string_literal(const Token& token);
  const Node* bare_word(Location location, std::string_view text);
  const Node* type_reference(Location location, std::string_view name);
  const Node* unary(NodeKind kind, Location location, const Node* operand);
  const Node* access(const Node* receiver, const NodeList& keys);
  const Node* hash(Location location, const std::vector<Entry>& entries);

  template <class T>
  T* make(Location location) {
    T* node = program_.arena.make<T>();
    node->kind = T::kKind;
    node->location = location;
    return node;
  }
  template <class T>
  std::span<const T> store(const std::vector<T>& items) {
    return program_.arena.copy(std::span<const T>(items));
  }

  // grammar_statements.cpp
  const Node* block();
  const Node* statements(Location location);
  const Node* statement_call(const BareWord& name, const NodeList& arguments);
  const Node* after_word_plan();
  const Node* assignment();
  const Node* relationship();
  const Node* conditional();
  const Node* case_expression();
  const Node* render_value();
  bool braces_hold_hash() const;

  // grammar_resources.cpp
  const Node* resource();
  const Node* marked_resource();
  const Node* resource_braces(const Node* head);
  const Node* untitled_resource(const Node* head, const Token& brace, Attributes settings);
  bool at_attributes() const;
  Attributes attributes();
  const Node* collector(const Node* type);

  // grammar_expressions.cpp
  const Node* expression(int tighter_than = 0);
  const Node* prefixed();
  const Node* primary();
  const Node* call(const Node* callee);
  const Node* method_call(const Node* receiver);
  const Lambda* lambda();
  const Node* selector(const Node* test);
  NodeList list(ListOf what, TokenKind end, bool trailing_comma);
  const Node* hash_operand();
  Entry hash_entry(const Node* key);
  const Node* hash_literal();

  // grammar_literals.cpp
  const Node* number();
  const Node* regexp();
  const Node* variable();
  const Node* interpolation();
  const Node* heredoc();

  // grammar_definitions.cpp
  const Node* define(const Node* definition);
  static bool is_definition_name(TokenKind kind);
  std::string_view definition_name();
  std::string nested_name(std::string_view name) const;
  const Node* class_definition();
  const Node* defined_type();
  const Node* function_definition();
  const Node* node_definition();
  const Node* host_name();
  const Node* type_statement();
  const Node* aliased_type(Location statement);
  const Node* declared_type(bool trailing_comma = false);
  const Node* return_type();
  Parameters parenthesized_parameters();
  Parameters parameters(TokenKind end);

  const Tokens& tokens_;
  const Token* token_;
  Program& program_;
  std::vector<Error>& errors_;
  std::string enclosing_class_;
};

}  // namespace bunraku::ast
