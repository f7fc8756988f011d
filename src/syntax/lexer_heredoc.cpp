// Heredocs: `@("END":syntax/escapes)`, whose text starts on the next line.

#include <algorithm>

#include "support/text.h"
#include "syntax/lexer.h"

namespace bunraku::ast {
namespace {

struct HeredocHeader {
  std::string_view tag;
  std::string_view syntax;
  std::string escapes;
  bool interpolates = false;
};

struct HeredocEnd {
  std::string_view margin;
  bool chomp = false;
};

/// Drops the blanks at the end of `text`, and returns them.
std::string_view pop_blanks(std::string_view& text) {
  const std::string_view blanks = text.substr(text.find_last_not_of(" \t") + 1);
  text.remove_suffix(blanks.size());
  return blanks;
}

bool pop_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

std::string heredoc_escapes(std::string_view flags) {
  constexpr std::string_view kAll = "trnsuL$";
  std::string escapes = "\\";
  for (const char flag : flags.empty() ? kAll : flags) {
    if (kAll.find(flag) == std::string_view::npos) {
      throw Error("heredoc-invalid", "'{}' are not all heredoc escapes; those are t, r, n, s, u, L and $", flags);
    }
    const char escape = flag == 'L' ? '\n' : flag;
    if (escapes.find(escape) != std::string::npos) {
      throw Error("heredoc-invalid", "the heredoc escape '{}' is given twice", flag);
    }
    escapes += escape;
  }
  return escapes;
}

bool is_syntax_name(std::string_view name) {
  return name.size() >= 2 && is_lower(name[0]) &&
         std::ranges::all_of(name, [](char c) { return is_word(c) || c == '+'; });
}

/// `text` is what stands between the parentheses.
HeredocHeader parse_heredoc_header(std::string_view text) {
  HeredocHeader header;
  bool valid = text.find_first_of("\r\n") == std::string_view::npos;
  if (const size_t slash = text.find('/'); slash != std::string_view::npos) {
    pop_blanks(text);
    header.escapes = heredoc_escapes(text.substr(slash + 1));
    text = text.substr(0, slash);
  }
  if (const size_t colon = text.find(':'); colon != std::string_view::npos) {
    header.syntax = trim(text.substr(colon + 1));
    valid = valid && is_syntax_name(header.syntax);
    text = text.substr(0, colon);
  }
  header.tag = trim(text);
  if (header.tag.size() >= 2 && header.tag.starts_with('"') && header.tag.ends_with('"')) {
    header.tag = trim(header.tag.substr(1, header.tag.size() - 2));
    header.interpolates = true;
  }
  if (!valid || header.tag.empty()) {
    throw Error("heredoc-invalid", "a heredoc starts as @(END), @(\"END\"), @(END:syntax) or @(END/escapes)");
  }
  return header;
}

/// As in Puppet, any line that ends with the tag ends the text, whatever stands before it.
std::optional<HeredocEnd> match_heredoc_end(std::string_view line, std::string_view tag) {
  pop_suffix(line, "\r");
  pop_blanks(line);
  if (!pop_suffix(line, tag)) return std::nullopt;
  HeredocEnd end;
  pop_blanks(line);
  end.chomp = pop_suffix(line, "-");
  pop_blanks(line);
  if (pop_suffix(line, "|")) end.margin = pop_blanks(line);
  return end;
}

}  // namespace

void Lexer::heredoc() {
  const size_t start = at_;
  const size_t close = text_.find(')', at_);
  if (close == std::string_view::npos) throw Error("heredoc-invalid", "this '@(' has no closing ')'");
  at_ = close + 1;
  const HeredocHeader header = parse_heredoc_header(text_.substr(start + 2, close - start - 2));
  add(TokenKind::Heredoc, start, header.syntax);

  const size_t first = after_heredocs_ != 0 ? after_heredocs_ : text_.find('\n', at_) + 1;
  if (first == 0) throw Error("heredoc-unclosed", "the text of a heredoc must follow on the next line");
  for (size_t line = first; line < text_.size();) {
    const size_t line_end = std::min(text_.find('\n', line), text_.size());
    if (const auto end = match_heredoc_end(text_.substr(line, line_end - line), header.tag)) {
      after_heredocs_ = std::min(line_end + 1, text_.size());
      tokens_.heredoc_ends[location_at(start).offset] = location_at(line_end).offset;
      return heredoc_body(first, line, end->margin, end->chomp,
                          {.escapes = header.escapes, .interpolates = header.interpolates});
    }
    line = line_end + 1;
  }
  throw Error("heredoc-unclosed", "no line ends this heredoc with '{}'", header.tag)
      .at(location_at(first))
      .note("it starts here", location_at(start));
}

void Lexer::heredoc_body(size_t start, size_t end, std::string_view margin, bool chomp, const StringRules& rules) {
  std::string lines;
  std::vector<Shift> shifts{{0, location_at(start).offset}};
  while (start < end) {
    if (text_.substr(start).starts_with(margin)) start += margin.size();
    shifts.push_back({lines.size(), location_at(start).offset});
    const size_t next = text_.find('\n', start) + 1;
    lines += text_.substr(start, next - start);
    start = next;
  }
  std::string_view body = keep(std::move(lines));
  if (chomp && pop_suffix(body, "\n")) pop_suffix(body, "\r");

  Lexer inner(tokens_, body);
  inner.shifts_ = std::move(shifts);
  try {
    inner.string(rules, 0);
  } catch (Error& error) {
    throw error.at(inner.location_at(inner.at_));
  }
}

}  // namespace bunraku::ast
