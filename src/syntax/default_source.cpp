// The tree has no ends of nodes, since nothing else needs them. They are worked out from the tokens.

#include "syntax/default_source.h"

#include <algorithm>
#include <unordered_set>

#include "syntax/lexer.h"

namespace bunraku::ast {
namespace {

/// Just past the first `mark` from `at` on that no backslash escapes.
size_t past_unescaped(std::string_view text, size_t at, char mark) {
  while (at < text.size() && text[at] != mark) at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

/// For a token that is not within a heredoc.
size_t end_of_token(std::string_view text, const Token& token) {
  switch (token.kind) {
    case TokenKind::String:
    case TokenKind::Regex: return past_unescaped(text, token.offset + 1, text[token.offset]);
    case TokenKind::StringEnd: return past_unescaped(text, token.offset, '"');
    case TokenKind::Variable: return token.offset + 1 + token.text.size();
    default: return token.offset + token.text.size();
  }
}

int change_of_depth(TokenKind kind) {
  using enum TokenKind;
  switch (kind) {
    case OpenParen:
    case OpenParenOnNewLine:
    case OpenBracket:
    case OpenBracketAfterSpace:
    case OpenBrace: return 1;
    case CloseParen:
    case CloseBracket:
    case CloseBrace: return -1;
    default: return 0;
  }
}

/// The last token of the string that begins with `token`.
const Token* last_of_string(const Token* token) {
  for (int open = 0;; ++token) {
    open += token->kind == TokenKind::StringStart ? 1 : token->kind == TokenKind::StringEnd ? -1 : 0;
    if (open == 0) return token;
  }
}

/// The expression that begins with `token`, up to the comma or parenthesis that ends a parameter.
std::string_view text_of_default(const Tokens& tokens, const Token* token) {
  const std::string_view text = source_text(tokens.file);
  const size_t start = token->offset;
  size_t end = start;
  bool among_block_parameters = false;
  for (int depth = 0;; ++token) {
    depth += change_of_depth(token->kind);
    if (depth < 0 || (depth == 0 && token->kind == TokenKind::Comma && !among_block_parameters)) break;
    if (depth == 0 && token->kind == TokenKind::Pipe) among_block_parameters = !among_block_parameters;
    if (token->kind == TokenKind::Heredoc) {
      end = std::max<size_t>(end, tokens.heredoc_ends.at(token->offset));
      token = last_of_string(token + 1);
      continue;
    }
    if (token->kind == TokenKind::StringStart) token = last_of_string(token);
    end = std::max(end, end_of_token(text, *token));
  }
  return text.substr(start, end - start);
}

}  // namespace

DefaultSources::DefaultSources(const Program& manifest) {
  std::unordered_set<uint32_t> wanted;
  for (const Node* node : manifest.definitions) {
    const auto* definition = node->get_if<NamedDefinition>();
    for (const Parameter& parameter : definition != nullptr ? definition->parameters : Parameters()) {
      if (parameter.default_value != nullptr) wanted.insert(parameter.location.offset);
    }
  }
  if (wanted.empty()) return;
  const Tokens tokens = tokenize(manifest.file, Language::Manifest);
  for (const Token& token : tokens.list) {
    if (token.kind != TokenKind::Variable || wanted.erase(token.offset) == 0) continue;
    by_offset_.emplace(token.offset, text_of_default(tokens, &token + 2));
  }
}

bool DefaultSources::is_heredoc(const Node& node) {
  return source_text(node.location.file).substr(node.location.offset).starts_with("@(");
}

}  // namespace bunraku::ast
