#include "syntax/lexer.h"

#include <algorithm>

#include "support/saved_text.h"
#include "support/text.h"

namespace bunraku::ast {
namespace {

struct Spelling {
  std::string_view text;
  TokenKind kind;
};

constexpr Spelling kKeywords[] = {
    {"and", TokenKind::And},           {"attr", TokenKind::Attr},       {"case", TokenKind::Case},
    {"class", TokenKind::Class},       {"default", TokenKind::Default}, {"define", TokenKind::Define},
    {"else", TokenKind::Else},         {"elsif", TokenKind::Elsif},     {"false", TokenKind::Boolean},
    {"function", TokenKind::Function}, {"if", TokenKind::If},           {"in", TokenKind::In},
    {"inherits", TokenKind::Inherits}, {"node", TokenKind::Node},       {"or", TokenKind::Or},
    {"private", TokenKind::Private},   {"true", TokenKind::Boolean},    {"type", TokenKind::Type},
    {"undef", TokenKind::Undef},       {"unless", TokenKind::Unless},
};

/// A spelling comes before its prefixes; otherwise the common ones come first.
constexpr Spelling kPunctuation[] = {
    {",", TokenKind::Comma},
    {"=>", TokenKind::FatArrow},
    {"==", TokenKind::Equal},
    {"=~", TokenKind::Match},
    {"=", TokenKind::Assign},
    {")", TokenKind::CloseParen},
    {"]", TokenKind::CloseBracket},
    {":", TokenKind::Colon},
    {".", TokenKind::Dot},
    {"?", TokenKind::Question},
    {";", TokenKind::Semicolon},
    {"*", TokenKind::Star},
    {"%", TokenKind::Percent},
    {"!=", TokenKind::NotEqual},
    {"!~", TokenKind::NotMatch},
    {"!", TokenKind::Not},
    {"|>>", TokenKind::CloseExportedQuery},
    {"|>", TokenKind::CloseQuery},
    {"|", TokenKind::Pipe},
    {"->", TokenKind::Chain},
    {"-=", TokenKind::AssignMore},
    {"-", TokenKind::Minus},
    {"~>", TokenKind::Chain},
    {"+>", TokenKind::PlusArrow},
    {"+=", TokenKind::AssignMore},
    {"+", TokenKind::Plus},
    {"<<|", TokenKind::OpenExportedQuery},
    {"<<", TokenKind::ShiftLeft},
    {"<|", TokenKind::OpenQuery},
    {"<=", TokenKind::LessEqual},
    {"<-", TokenKind::Chain},
    {"<~", TokenKind::Chain},
    {"<", TokenKind::Less},
    {">>", TokenKind::ShiftRight},
    {">=", TokenKind::GreaterEqual},
    {">", TokenKind::Greater},
    {"@@", TokenKind::AtAt},
    {"@", TokenKind::At},
};

TokenKind kind_of_name(std::string_view name) {
  for (const Spelling& keyword : kKeywords) {
    if (keyword.text[0] == name[0] && keyword.text == name) return keyword.kind;
  }
  return TokenKind::Name;
}

/// Unicode's spaces count too, since they come along when code is pasted from a web page.
bool is_blank(char32_t c) {
  return c == ' ' || c == '\t' || c == '\r' || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) ||
         c == 0x202F || c == 0x205F || c == 0x3000;
}

/// After these a slash divides.
bool ends_operand(TokenKind kind) {
  return (kind >= TokenKind::Name && kind <= TokenKind::Heredoc) || kind == TokenKind::CloseParen ||
         kind == TokenKind::CloseBracket || kind == TokenKind::CloseQuery || kind == TokenKind::CloseExportedQuery;
}

}  // namespace

Tokens tokenize(uint32_t file, Language language) {
  Tokens tokens{.file = file};
  const std::string_view text = source_text(file);
  tokens.list.reserve(text.size() / 12 + 8);
  Lexer(tokens, text).run(language);
  return tokens;
}

void Lexer::run(Language language) {
  size_t complete = 0;
  try {
    if (language == Language::Template) template_text(false);
    while (!at_end()) {
      complete = tokens_.list.size();
      step();
    }
    complete = tokens_.list.size();
    if (tag_ != Tag::None) {
      throw Error("epp-tag-unclosed", "the template ends inside a tag: '%>' is missing")
          .at(location_at(at_))
          .note("the tag opens here", location_at(tag_start_));
    }
    add(TokenKind::End, at_, "");
  } catch (Error& error) {
    // Half a string is dropped, so that its own error is the one reported.
    tokens_.list.resize(complete);
    tokens_.failure = error.at(location_at(at_));
    add(TokenKind::Failure, at_, "");
  }
}

Location Lexer::location_at(size_t offset) const {
  if (!shifts_.empty()) {
    const auto next = std::upper_bound(shifts_.begin(), shifts_.end(), offset,
                                       [](size_t local, const Shift& shift) { return local < shift.local; });
    offset = next[-1].global + (offset - next[-1].local);
  }
  return {tokens_.file, static_cast<uint32_t>(offset)};
}

std::string_view Lexer::keep(std::string text) { return tokens_.decoded.emplace_front(std::move(text)); }

void Lexer::add(TokenKind kind, size_t offset, std::string_view text) {
  tokens_.list.push_back({kind, location_at(offset).offset, text});
  previous_ = kind;
}

void Lexer::take(TokenKind kind, size_t length) {
  add(kind, at_, text_.substr(at_, length));
  at_ += length;
}

size_t Lexer::word_end(size_t from) const {
  while (from < text_.size() && is_word(text_[from])) ++from;
  return from;
}

size_t Lexer::variable_end(size_t from) const {
  size_t end = word_end(from);
  while (text_.substr(end).starts_with("::") && word_end(end + 2) > end + 2) end = word_end(end + 2);
  return end;
}

size_t Lexer::blanks_before(size_t offset) const {
  while (offset > 0) {
    const size_t start = utf8::start_of(text_, offset - 1);
    size_t cursor = start;
    if (!is_blank(utf8::decode(text_, cursor))) break;
    offset = start;
  }
  return offset;
}

void Lexer::step() {
  const char c = text_[at_];
  switch (c) {
    case ' ':
    case '\t':
    case '\r':
      for (++at_; peek() == ' ';) ++at_;
      return;
    case '\n': return newline();
    case '#':
      at_ = std::min(text_.find('\n', at_), text_.size());
      if (at_ + 1 >= text_.size()) require_line_feeds(text_, location_at(0));
      return;
    case '$': {
      const size_t end = variable_end(at_ + 1);
      add(TokenKind::Variable, at_, text_.substr(at_ + 1, end - at_ - 1));
      at_ = end;
      return;
    }
    case '\'': return single_quoted();
    case '"': return string({.escapes = "\\$'\"rntsu\n", .interpolates = true, .quoted = true}, at_++);
    case '{': ++open_braces_; return take(TokenKind::OpenBrace, 1);
    case '}': --open_braces_; return take(TokenKind::CloseBrace, 1);
    case '(': return take(blanks_before(at_) == line_start_ ? TokenKind::OpenParenOnNewLine : TokenKind::OpenParen, 1);
    case '[': {
      const bool spaced = at_ == 0 || text_[at_ - 1] == '\n' || blanks_before(at_) < at_;
      return take(spaced ? TokenKind::OpenBracketAfterSpace : TokenKind::OpenBracket, 1);
    }
    case '/': return slash();
    case ':':
      if (peek(1) != ':') return punctuation();
      return is_upper(peek(2)) ? type_name() : bare_word();
    case '@': return peek(1) == '(' ? heredoc() : punctuation();
    case '%': return tag_ != Tag::None && peek(1) == '>' ? close_tag(false) : punctuation();
    case '-': return tag_ != Tag::None && peek(1) == '%' && peek(2) == '>' ? close_tag(true) : punctuation();
    default:
      if (is_lower(c) || c == '_') return bare_word();
      if (is_upper(c)) return type_name();
      return is_digit(c) ? number() : punctuation();
  }
}

void Lexer::newline() {
  at_ = after_heredocs_ != 0 ? after_heredocs_ : at_ + 1;
  after_heredocs_ = 0;
  line_start_ = at_;
}

void Lexer::punctuation() {
  const std::string_view rest = text_.substr(at_);
  for (const Spelling& mark : kPunctuation) {
    if (mark.text[0] == rest[0] && rest.starts_with(mark.text)) return take(mark.kind, mark.text.size());
  }
  other();
}

void Lexer::other() {
  size_t end = at_;
  if (is_blank(utf8::decode(text_, end))) {
    at_ = end;
  } else {
    take(TokenKind::Stray, end - at_);
  }
}

void Lexer::bare_word() {
  size_t length = 0;
  bool is_name = true;
  do {
    const size_t first = length + (peek(length) == ':' ? 2 : 0);
    if (!is_lower(peek(first)) && peek(first) != '_') break;
    is_name = is_name && peek(first) != '_';
    length = word_end(at_ + first) - at_;
    // Hyphens belong to the word only if more of it follows them.
    for (size_t next = length; peek(next) == '-';) {
      if (!is_word(peek(++next))) continue;
      next = length = word_end(at_ + next) - at_;
      is_name = false;
    }
  } while (peek(length) == ':' && peek(length + 1) == ':');
  if (length == 0) throw Error("name-invalid", "'::' must be followed by a name");
  take(is_name ? kind_of_name(text_.substr(at_, length)) : TokenKind::Word, length);
}

void Lexer::type_name() {
  size_t length = word_end(at_ + (peek() == ':' ? 2 : 0)) - at_;
  while (peek(length) == ':' && peek(length + 1) == ':') {
    if (!is_upper(peek(length + 2))) {
      const std::string_view whole = text_.substr(at_, variable_end(at_) - at_);
      throw Error("type-name-invalid", "every part of a type's name must start with a capital letter")
          .note(fmt::format("did you mean '{}'?", capitalize_segments(whole)));
    }
    length = word_end(at_ + length + 2) - at_;
  }
  take(TokenKind::TypeName, length);
}

void Lexer::number() {
  const auto skip = [&](size_t from, bool (*accepts)(char)) {
    while (accepts(peek(from))) ++from;
    return from;
  };
  const bool hex = peek() == '0' && to_lower(peek(1)) == 'x' && is_hex_digit(peek(2));
  size_t length = hex ? skip(2, is_hex_digit) : skip(0, is_digit);
  if (!hex && peek(length) == '.' && is_digit(peek(length + 1))) length = skip(length + 1, is_digit);
  if (!hex && to_lower(peek(length)) == 'e') {
    const size_t exponent = length + (peek(length + 1) == '-' ? 2 : 1);
    if (is_digit(peek(exponent))) length = skip(exponent, is_digit);
  }
  const std::string_view text = text_.substr(at_, word_end(at_ + length) - at_);
  if (text.size() > length) {
    throw Error("number-invalid", "'{}' is not a number", text).note("if it is a string, put it in quotes");
  }
  if (!hex && peek() == '0' && peek(1) != '.' && text.find_first_not_of("01234567") != std::string_view::npos) {
    throw Error("number-invalid", "'{}' is not a valid octal number", text)
        .note("a leading 0 makes a number octal; if it is a string, put it in quotes");
  }
  take(TokenKind::Number, length);
}

void Lexer::slash() {
  if (peek(1) == '*') {
    const size_t close = text_.find("*/", at_ + 2);
    if (close == std::string_view::npos) throw Error("comment-unclosed", "this comment has no closing '*/'");
    at_ = close + 2;
  } else if (ends_operand(previous_) || !regex()) {
    take(TokenKind::Slash, 1);
  }
}

bool Lexer::regex() {
  size_t end = at_ + 1;
  while (end < text_.size() && text_[end] != '/') end += text_[end] == '\\' ? 2 : 1;
  if (end >= text_.size()) return false;
  const std::string_view source = text_.substr(at_ + 1, end - at_ - 1);
  add(TokenKind::Regex, at_, contains(source, "\\/") ? keep(replace_all(source, "\\/", "/")) : source);
  at_ = end + 1;
  return true;
}

}  // namespace bunraku::ast
