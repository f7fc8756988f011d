#pragma once

#include <cstdint>
#include <string_view>

namespace bunraku::ast {

enum class TokenKind : uint8_t {
  End,
  Failure,  ///< Where the lexer found an error.
  Stray,    ///< A character with no meaning.

  Name,  ///< A bare word that could name a class or a function.
  Word,  ///< Any other bare word: `_a`, `a-b`.
  TypeName,
  Variable,
  Number,
  Boolean,
  Regex,
  String,
  // The text of a string before its first expression, between two, and after its last.
  StringStart,
  StringMiddle,
  StringEnd,
  Heredoc,  ///< Its text is the syntax. The tokens of a string follow.
  RenderText,
  RenderOpen,
  RenderClose,

  // The keywords, from And to Unless.
  And,
  Attr,
  Case,
  Class,
  Default,
  Define,
  Else,
  Elsif,
  Function,
  If,
  In,
  Inherits,
  Node,
  Or,
  Private,
  Type,
  Undef,
  Unless,

  OpenParen,
  OpenParenOnNewLine,  ///< It never begins the arguments of a call.
  CloseParen,
  OpenBracket,
  OpenBracketAfterSpace,  ///< It never begins an access.
  CloseBracket,
  OpenBrace,
  CloseBrace,
  OpenQuery,
  CloseQuery,
  OpenExportedQuery,
  CloseExportedQuery,

  Assign,
  AssignMore,  ///< `+=` and `-=`
  FatArrow,
  PlusArrow,
  Chain,  ///< `->`, `~>`, `<-` and `<~`
  At,
  AtAt,
  Colon,
  Comma,
  Dot,
  Not,
  Pipe,
  Question,
  Semicolon,

  Plus,
  Minus,
  Star,
  Slash,
  Percent,
  ShiftLeft,
  ShiftRight,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Match,
  NotMatch,
};

constexpr bool is_keyword(TokenKind kind) { return kind >= TokenKind::And && kind <= TokenKind::Unless; }

struct Token {
  TokenKind kind;
  uint32_t offset;
  /// The spelling; for strings and regexps the contents with escapes undone; for variables the name alone.
  std::string_view text;
};

}  // namespace bunraku::ast
