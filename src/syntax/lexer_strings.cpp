// Quoted strings, their escapes, and the expressions in them.

#include <charconv>

#include "support/log.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "syntax/lexer.h"

namespace bunraku::ast {
namespace {

Error unclosed_string(Location location) {
  return Error("string-unclosed", "this string has no closing quote").at(location);
}

/// Reads the `XXXX` or `{X...}` at the start of `text`. Returns its length, or 0 if it is neither.
size_t read_code_point(std::string_view text, uint32_t& code_point) {
  const bool braced = text.starts_with('{');
  const std::string_view digits = braced ? text.substr(1, 6) : text.substr(0, 4);
  const size_t count = std::from_chars(digits.begin(), digits.end(), code_point, 16).ptr - digits.begin();
  if (!braced) return count == 4 ? 4 : 0;
  return count > 0 && text.substr(count + 1).starts_with('}') ? count + 2 : 0;
}

/// Puppet expands `\u` in a pass of its own, so a backslash written as a code point starts an escape in the next.
std::string expand_code_points(std::string_view raw, Location location) {
  std::string text;
  for (size_t at = 0; at < raw.size(); ++at) {
    uint32_t code_point = 0;
    const size_t length = raw.substr(at).starts_with("\\u") ? read_code_point(raw.substr(at + 2), code_point) : 0;
    if (length == 0) {
      text += raw[at];
      if (raw[at] == '\\' && at + 1 < raw.size()) text += raw[++at];
    } else if (code_point > 0x10FFFF || (code_point >= 0xD800 && code_point <= 0xDFFF)) {
      throw Error("escape-invalid", "'{}' is not a Unicode character", raw.substr(at, length + 2)).at(location);
    } else {
      utf8::append(text, code_point);
      at += length + 1;
    }
  }
  return text;
}

std::string_view escape_meaning(const char& letter) {
  switch (letter) {
    case 'n': return "\n";
    case 'r': return "\r";
    case 't': return "\t";
    case 's': return " ";
    case '\n': return "";
    default: return {&letter, 1};
  }
}

bool may_name_variable(TokenKind kind) {
  return kind == TokenKind::Name || kind == TokenKind::Word || kind == TokenKind::Number || is_keyword(kind);
}

}  // namespace

void Lexer::single_quoted() {
  size_t end = at_ + (peek(1) == '\'' && peek(2) == '\'' ? 2 : 1);  // To Puppet, ''' is a string of one quote.
  while (end < text_.size() && text_[end] != '\'') end += text_[end] == '\\' ? 2 : 1;
  if (end >= text_.size()) throw unclosed_string(location_at(at_));
  add(TokenKind::String, at_, unescape(text_.substr(at_ + 1, end - at_ - 1), {.escapes = "\\'"}, at_));
  at_ = end + 1;
}

void Lexer::string(const StringRules& rules, size_t start) {
  // Whether a slash first in `${...}` divides depends, in Puppet, on what came before the string.
  TokenKind before = previous_;
  for (bool first = true;; first = false, start = at_) {
    const std::string_view text = string_segment(rules, start);
    if (peek() != '$') {
      if (rules.quoted) ++at_;
      return add(first ? TokenKind::String : TokenKind::StringEnd, start, text);
    }
    add(first ? TokenKind::StringStart : TokenKind::StringMiddle, start, text);
    if (peek(1) == '{') {
      previous_ = before;
      embedded_expression();
      before = TokenKind::CloseBrace;
    } else {
      step();
    }
  }
}

/// Moves to the closing quote, or to a `$` that starts an expression.
std::string_view Lexer::string_segment(const StringRules& rules, size_t start) {
  const size_t first = at_;
  // Likewise """ is a string of one quote, and a quote that comes first and before a `$` does not close the string.
  if (rules.quoted && peek() == '"' && (peek(1) == '"' || peek(1) == '$')) ++at_;
  for (; !at_end(); ++at_) {
    const char c = text_[at_];
    if (c == '"' && rules.quoted) break;
    if (c == '$' && rules.interpolates && (peek(1) == '{' || variable_end(at_ + 1) > at_ + 1)) break;
    if (c == '\\' && at_ + 1 < text_.size() && contains(rules.escapes, "$")) ++at_;
  }
  if (at_end() && rules.quoted) throw unclosed_string(location_at(start));
  return unescape(text_.substr(first, at_ - first), rules, start);
}

std::string_view Lexer::unescape(std::string_view raw, const StringRules& rules, size_t offset) {
  if (rules.escapes.empty() || raw.find('\\') == std::string_view::npos) return raw;
  if (contains(rules.escapes, "u") && contains(raw, "\\u")) raw = keep(expand_code_points(raw, location_at(offset)));
  std::string text;
  for (size_t at = 0; at < raw.size(); ++at) {
    if (raw[at] != '\\' || at + 1 == raw.size()) {
      text += raw[at];
      continue;
    }
    const size_t last = at + (raw.substr(at + 1).starts_with("\r\n") ? 2 : 1);
    const bool known = rules.escapes.find(raw[last]) != std::string_view::npos;
    if (known && raw[last] != 'u') {
      text += escape_meaning(raw[last]);
    } else {
      text += raw.substr(at, last - at + 1);
      if (known || rules.quoted) {
        const std::string_view rest = raw.substr(at);
        log::warning(fmt::format("Unrecognized escape sequence '{}' is kept as it is; write '\\\\' for a backslash",
                                 rest.substr(0, utf8::offset_of(rest, 2))),
                     location_at(offset));
      }
    }
    at = last;
  }
  return keep(std::move(text));
}

void Lexer::embedded_expression() {
  check_stack();
  std::vector<Token>& list = tokens_.list;
  const size_t first = list.size();
  const size_t start = at_;
  const int outside = open_braces_++;
  for (at_ += 2; open_braces_ > outside && !at_end();) step();
  if (open_braces_ == outside) {
    list.pop_back();
  } else if (shifts_.empty()) {  // Puppet lets the end of a heredoc close it.
    throw Error("string-unclosed", "the code ends inside '${{...}}'").note("it opens here", location_at(start));
  }

  // "${a}", "${a[0]}" and "${a.f}" mean the variable; "${a + 1}" and "${a()}" do not.
  const size_t count = list.size() - first;
  if (count == 0) return;
  if (count > 1 && list[first + 1].kind != TokenKind::Dot && list[first + 1].kind != TokenKind::OpenBracket) return;
  if (list[first].kind == TokenKind::Boolean) {
    throw Error("variable-name-invalid", "'${{{0}}}' cannot be used; write '${{({0})}}'", list[first].text)
        .at(location_at(start));
  }
  if (may_name_variable(list[first].kind)) list[first].kind = TokenKind::Variable;
}

}  // namespace bunraku::ast
