#pragma once

#include <forward_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "syntax/token.h"

namespace bunraku::ast {

enum class Language : uint8_t { Manifest, Template };

struct Tokens {
  uint32_t file = 0;
  /// Ends with End or Failure.
  std::vector<Token> list;
  /// Why it ends with Failure. The parser throws this only if it finds no error before that location.
  std::optional<Error> failure;
  /// The token strings that differ from the source, such as those with escapes undone.
  std::forward_list<std::string> decoded;
  /// By the offset of each Heredoc token, the end of the line that closes its text.
  std::map<uint32_t, uint32_t> heredoc_ends;
};

Tokens tokenize(uint32_t file, Language language);

/// Which backslash escapes a string has, and whether `$` starts an expression in it.
struct StringRules {
  std::string_view escapes;  ///< The characters that may follow a backslash; a newline stands for either line ending.
  bool interpolates = false;
  bool quoted = false;  ///< It ends at a double quote, not at the end of the text.
};

/// Appends the tokens of one text to `Tokens`. A heredoc's text, less its margin, gets a Lexer of its own.
class Lexer {
 public:
  Lexer(Tokens& tokens, std::string_view text) : tokens_(tokens), text_(text) {}

  void run(Language language);

 private:
  /// From `local` in a heredoc's text up to the next shift, the file's offsets run from `global`.
  struct Shift {
    size_t local;
    size_t global;
  };
  enum class Tag : uint8_t { None, Code, Expression };

  // lexer.cpp
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool at_end() const { return at_ >= text_.size(); }
  Location location_at(size_t offset) const;
  std::string_view keep(std::string text);
  void add(TokenKind kind, size_t offset, std::string_view text);
  void take(TokenKind kind, size_t length);
  size_t word_end(size_t from) const;
  size_t variable_end(size_t from) const;
  size_t blanks_before(size_t offset) const;
  void step();
  void newline();
  void punctuation();
  void other();
  void bare_word();
  void type_name();
  void number();
  void slash();
  bool regex();

  // lexer_strings.cpp
  void single_quoted();
  void string(const StringRules& rules, size_t start);
  std::string_view string_segment(const StringRules& rules, size_t start);
  std::string_view unescape(std::string_view raw, const StringRules& rules, size_t offset);
  void embedded_expression();

  // lexer_heredoc.cpp
  void heredoc();
  void heredoc_body(size_t start, size_t end, std::string_view margin, bool chomp, const StringRules& rules);

  // lexer_epp.cpp
  void close_tag(bool trim);
  void template_text(bool trim);
  bool template_comment(std::string& text);

  Tokens& tokens_;
  std::string_view text_;
  std::vector<Shift> shifts_;
  size_t at_ = 0;
  size_t line_start_ = 0;
  size_t after_heredocs_ = 0;  ///< Where the next line begins, if heredocs began on this one.
  int open_braces_ = 0;
  TokenKind previous_ = TokenKind::End;
  Tag tag_ = Tag::None;
  size_t tag_start_ = 0;
};

}  // namespace bunraku::ast
