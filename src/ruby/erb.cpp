#include "ruby/erb.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/text.h"

namespace bunraku::ruby {
namespace {

class ErbTranslator {
 public:
  explicit ErbTranslator(std::string_view source) : rest_(source) {}

  TranslatedErb run() {
    result_.program = "_erbout = +''";
    while (!rest_.empty()) read_text_and_tag();
    flush_text();
    statement("_erbout");
    return std::move(result_);
  }

 private:
  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  std::string_view take_until(std::string_view mark) {
    const std::string_view taken = rest_.substr(0, rest_.find(mark));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// ERB takes the end of the previous tag for the start of a line too.
  static std::string_view without_indentation(std::string_view text) {
    const size_t last = text.find_last_not_of(" \t");
    if (last == std::string_view::npos) return "";
    return text[last] == '\n' ? text.substr(0, last + 1) : text;
  }

  void read_text_and_tag() {
    const std::string_view text = take_until("<%");
    text_ += rest_.starts_with("<%-") ? without_indentation(text) : text;
    if (text == "\n") flush_text();
    if (take("<%%")) {
      text_ += "<%";
    } else if (take("<%=")) {
      read_tag('=');
    } else if (take("<%#")) {
      read_tag('#');
    } else if (take("<%-") || take("<%")) {
      read_tag(' ');
    }
  }

  void read_tag(char sort) {
    flush_text();
    std::string code;
    for (;;) {
      const std::string_view piece = take_until("%>");
      code += piece;
      if (!take("%>")) {
        // ERB prints a tag that is never closed.
        text_ = std::move(code);
        return;
      }
      if (piece.ends_with('%')) {
        code += '>';
        continue;
      }
      const bool trims = piece.ends_with('-');
      if (trims) code.pop_back();
      emit_tag(sort, code);
      if (trims && (take("\n") || take("\r\n") || rest_.empty())) break_lines(1);
      return;
    }
  }

  void emit_tag(char sort, std::string_view code) {
    if (sort == '#') {
      owed_lines_ += static_cast<size_t>(std::count(code.begin(), code.end(), '\n'));
      return;
    }
    result_.code.append(code).push_back('\n');
    if (sort == '=') {
      statement(fmt::format("_erbout.<<(({}).to_s)", code));
    } else if (code.ends_with('\n')) {
      statement(code.substr(0, code.size() - 1));
      break_lines(1);
    } else {
      statement(code);
    }
  }

  void flush_text() {
    if (text_.empty()) return;
    statement("_erbout.<< \"");
    const bool readable = !utf8::find_invalid(text_);
    for (const char c : text_) append_escaped(c, readable);
    result_.program += "\".freeze";
    if (const auto lines = std::count(text_.begin(), text_.end(), '\n')) break_lines(static_cast<size_t>(lines));
    text_.clear();
  }

  void append_escaped(char c, bool readable) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '\n') {
      result_.program += "\\n";
    } else if (byte < ' ' || (byte > '~' && !readable)) {
      result_.program += fmt::format("\\x{:02X}", byte);
    } else {
      if (c == '"' || c == '\\' || c == '#') result_.program += '\\';
      result_.program += c;
    }
  }

  // Lines break exactly where ERB's do, because a Ruby comment in a tag silences the rest of its line.
  void statement(std::string_view code) {
    if (!result_.program.ends_with('\n')) result_.program += "; ";
    result_.program += code;
  }

  void break_lines(size_t count) { result_.program.append(count + std::exchange(owed_lines_, 0), '\n'); }

  std::string_view rest_;
  std::string text_;
  size_t owed_lines_ = 0;  ///< Those that comment tags spanned.
  TranslatedErb result_;
};

}  // namespace

TranslatedErb translate_erb(std::string_view source) { return ErbTranslator(source).run(); }

}  // namespace bunraku::ruby
