#include <algorithm>

#include "deploy/puppetfile_calls.h"
#include "support/error.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// Each method returns false at anything whose meaning in Ruby it cannot be sure of.
class PlainReader {
 public:
  explicit PlainReader(uint32_t file) : file_(file), text_(source_text(file)) {}

  std::optional<std::vector<PuppetfileCall>> read() {
    std::vector<PuppetfileCall> calls;
    for (skip_lines(); position_ < text_.size(); skip_lines()) {
      if (!calls.empty()) refuse_stray_option();
      if (!read_call(calls.emplace_back())) return std::nullopt;
    }
    return calls;
  }

 private:
  using Argument = PuppetfileCall::Argument;

  Location here() const { return {file_, static_cast<uint32_t>(position_)}; }
  char peek(size_t ahead = 0) const { return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0'; }

  bool take(std::string_view token) {
    if (!text_.substr(position_).starts_with(token)) return false;
    position_ += token.size();
    return true;
  }

  std::string_view take_word() {
    const size_t start = position_;
    while (is_alpha(peek()) || peek() == '_' || (position_ > start && is_digit(peek()))) ++position_;
    return text_.substr(start, position_ - start);
  }

  void skip_blanks() {
    while (take(" ") || take("\t") || take("\r")) {
    }
    if (peek() == '#') position_ = std::min(text_.find('\n', position_), text_.size());
  }

  void skip_lines() {
    for (skip_blanks(); take("\n");) skip_blanks();
  }

  /// Ruby takes `:tag => 'v2'` on a line of its own for a pattern match, and fails with no useful words.
  void refuse_stray_option() {
    const size_t start = position_;
    const Location location = here();
    if (const std::string key = take_key(); !key.empty()) {
      throw Error("puppetfile-comma", "a comma is missing before the option '{}'", key)
          .at(location)
          .note("add it here", last_argument_end_);
    }
    position_ = start;
  }

  bool read_call(PuppetfileCall& call) {
    call.location = here();
    call.name = take_word();
    if (call.name != "mod" && call.name != "forge" && call.name != "moduledir") return false;
    const bool bracketed = take("(");
    if (!bracketed && peek() == ':') return false;
    bracketed ? skip_lines() : skip_blanks();
    if (!read_arguments(call, bracketed)) return false;
    if (bracketed) {
      skip_lines();
      if (!take(")")) {
        refuse_stray_option();
        return false;
      }
      skip_blanks();
    }
    return position_ == text_.size() || take("\n") || take(";");
  }

  bool read_arguments(PuppetfileCall& call, bool bracketed) {
    while (true) {
      const bool after_option = !call.arguments.empty() && !call.arguments.back().key.empty();
      Argument& argument = call.arguments.emplace_back();
      argument.location = here();
      argument.key = take_key();
      if ((after_option && argument.key.empty()) || !read_literal(argument)) return false;
      last_argument_end_ = here();
      skip_blanks();
      if (!take(",")) return true;
      skip_lines();
      if (bracketed && peek() == ')') return true;
    }
  }

  /// `:key =>` or `key:`; empty, and nothing taken, if neither is here.
  std::string take_key() {
    const size_t start = position_;
    const bool symbol = take(":");
    const std::string_view key = take_word();
    if (symbol) skip_blanks();
    if (!key.empty() && (symbol ? take("=>") : peek(1) != ':' && take(":"))) {
      symbol ? skip_lines() : skip_blanks();
      return std::string(key);
    }
    position_ = start;
    return "";
  }

  bool read_literal(Argument& argument) {
    if (const char quote = peek(); quote == '\'' || quote == '"') {
      const size_t end = text_.find(quote, position_ + 1);
      if (end == std::string_view::npos) return false;
      argument.type = Argument::Type::String;
      argument.text = text_.substr(position_ + 1, end - position_ - 1);
      position_ = end + 1;
      return argument.text.find_first_of(quote == '"' ? "\\\n#" : "\\\n") == std::string::npos;
    }
    const bool symbol = take(":");
    argument.text = take_word();
    if (symbol) {
      argument.type = Argument::Type::Symbol;
      return !argument.text.empty();
    }
    if (argument.text != "nil") argument.type = Argument::Type::Other;
    return argument.text == "true" || argument.text == "false" || argument.text == "nil";
  }

  uint32_t file_;
  std::string_view text_;
  size_t position_ = 0;
  Location last_argument_end_;
};

}  // namespace

std::optional<std::vector<PuppetfileCall>> read_plain_calls(uint32_t file) { return PlainReader(file).read(); }

}  // namespace bunraku
