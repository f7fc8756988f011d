// The text between a template's tags.

#include <algorithm>

#include "support/text.h"
#include "syntax/lexer.h"

namespace bunraku::ast {
namespace {

void trim_indentation(std::string& text) { text.erase(text.find_last_not_of(" \t") + 1); }

}  // namespace

void Lexer::close_tag(bool trim) {
  const size_t length = trim ? 3 : 2;
  if (tag_ == Tag::Expression) add(TokenKind::RenderClose, at_, text_.substr(at_, length));
  at_ += length;
  template_text(trim);
}

/// Reads up to and including the next tag that holds code. `trim` is for text after `-%>`.
void Lexer::template_text(bool trim) {
  const size_t start = at_;
  std::string text;
  tag_ = Tag::None;
  // Puppet drops the text before a comment or a `<%%` that is the very end of the template, and so does this loop.
  while (!at_end()) {
    if (trim) {
      while (peek() == ' ' || peek() == '\t') ++at_;
      if (peek() == '\r') ++at_;
      if (peek() == '\n') ++at_;
    }
    tag_start_ = std::min(text_.find("<%", at_), text_.size());
    text += replace_all(text_.substr(at_, tag_start_ - at_), "%%>", "%>");
    at_ = tag_start_;
    if (at_end()) return add(TokenKind::RenderText, start, keep(std::move(text)));

    at_ += 2;
    const char mark = peek();
    trim = mark == '#' && template_comment(text);
    if (mark == '%' || mark == '-' || mark == '=') ++at_;
    if (mark == '%') text += "<%";
    if (mark == '%' || mark == '#') continue;

    if (mark == '-') trim_indentation(text);
    if (!text.empty()) add(TokenKind::RenderText, start, keep(std::move(text)));
    if (mark == '=') add(TokenKind::RenderOpen, start, "<%=");
    tag_ = mark == '=' ? Tag::Expression : Tag::Code;
    return;
  }
}

/// Skips a comment, from its `#`. Returns whether it ends with `-%>`.
bool Lexer::template_comment(std::string& text) {
  size_t close = text_.find("%>", at_);
  while (close != std::string_view::npos && text_[close - 1] == '%') close = text_.find("%>", close + 1);
  if (close == std::string_view::npos) throw Error("epp-tag-unclosed", "this comment has no closing '%>'");
  if (peek(1) == '-') trim_indentation(text);
  at_ = close + 2;
  return text_[close - 1] == '-';
}

}  // namespace bunraku::ast
