
#include <algorithm>
#include <cmath>
#include <optional>

#include "support/error.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/log.h"
#include "support/number_text.h"
#include "support/ranges.h"
#include "support/saved_text.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/hocon/tree.h"
#include "value/json.h"

namespace bunraku::hocon {
namespace {

constexpr std::string_view kReserved = "$\"{}[]:=,+#`^?!@*&\\";

Value value_of_word(std::string_view word) {
  if (word == "true" || word == "false") return Value::boolean(word == "true");
  if (word == "null") return {};
  if ((!is_digit(word.front()) && word.front() != '-') ||
      word.find_first_not_of("0123456789eE+-.") != std::string_view::npos) {
    return Value::string(word);
  }
  if (word.find_first_of(".eE") == std::string_view::npos) {
    const auto number = ruby_integer(word);
    return number ? Value::integer(*number) : Value::string(word);
  }
  const auto number = ruby_float(word);
  if (!number) return Value::string(word);
  // Ruby's library makes an integer of 1.0 and of 1e3.
  const bool whole = *number == std::trunc(*number) && std::abs(*number) < 0x1p63;
  return whole ? Value::integer(static_cast<int64_t>(*number)) : Value::floating(*number);
}

constexpr size_t kDeepestIncludes = 50;
constexpr size_t kMostIncludes = 1000;

/// What the files of one document share.
struct Includes {
  BareInclude bare = BareInclude::Beside;
  std::vector<std::string> open;  ///< The included files that are being read, the outermost first.
  size_t count = 0;
};

class Parser {
 public:
  /// `enclosing` is the path of the object into which the file is included.
  Parser(uint32_t file, Tree& tree, Includes& includes, std::vector<std::string> enclosing = {})
      : file_(file), text_(source_text(file)), tree_(tree), includes_(includes), enclosing_(std::move(enclosing)) {}

  Node* parse_document() {
    if (const auto invalid = utf8::find_invalid(text_)) {
      at_ = *invalid;
      throw syntax_error("it is not UTF-8");
    }
    skip_lines();
    Node* root = parse_fields(take("{") ? "}" : "");
    skip_lines();
    if (!at_end()) throw syntax_error("there is text after the closing brace");
    return root;
  }

 private:
  bool at_end() const { return at_ == text_.size(); }
  bool sees(std::string_view text) const { return text_.substr(at_).starts_with(text); }
  bool sees_blank() const { return !at_end() && (is_space(text_[at_]) || sees("\u00A0")); }
  bool sees_comment() const { return sees("#") || sees("//"); }
  Location here() const { return {file_, static_cast<uint32_t>(at_)}; }
  Error syntax_error(std::string_view problem) const {
    return Error("hocon-syntax", "this is not valid HOCON: {}", problem).at(here());
  }

  bool take(std::string_view text) {
    const bool found = sees(text);
    if (found) at_ += text.size();
    return found;
  }

  std::string_view take_blanks() {
    const size_t start = at_;
    while (sees_blank() && !sees("\n")) utf8::decode(text_, at_);
    return text_.substr(start, at_ - start);
  }

  /// Skips blanks, comments and line ends, and says whether there was a line end.
  bool skip_lines() {
    for (bool crossed = false;; crossed = true) {
      take_blanks();
      if (sees_comment()) at_ = std::min(text_.find('\n', at_), text_.size());
      if (!take("\n")) return crossed;
    }
  }

  std::string_view take_word() {
    const size_t start = at_;
    if (!at_end() && (is_digit(text_[at_]) || text_[at_] == '-')) {
      at_ = std::min(text_.find_first_not_of("0123456789eE+-.", at_), text_.size());
    }
    while (!at_end() && !sees_blank() && !contains(kReserved, text_.substr(at_, 1)) && !sees("//")) ++at_;
    return text_.substr(start, at_ - start);
  }

  std::string take_quoted() {
    const size_t start = at_;
    if (take(R"(""")")) {
      const size_t closing = text_.find(R"(""")", at_);
      if (closing == std::string_view::npos) throw syntax_error("a triple quote is never closed");
      at_ = std::min(text_.find_first_not_of('"', closing), text_.size());
      return std::string(text_.substr(start + 3, at_ - start - 6));
    }
    for (++at_; !take("\""); at_ += sees("\\") && at_ + 1 < text_.size() ? 2 : 1) {
      if (at_end() || sees("\n")) throw syntax_error("a quote is not closed on its line");
      if (sees("\\") && !contains("\"\\/bfnrtu", text_.substr(at_ + 1, 1)))
        throw syntax_error("write a backslash twice");
    }
    try {
      return std::string(parse_json(text_.substr(start, at_ - start)).as_string());
    } catch (const Error&) {
      throw syntax_error("a quoted string has a control character or an invalid escape");
    }
  }

  /// A key, or what a substitution names.
  std::vector<std::string> parse_path() {
    std::vector<std::string> path(1);
    bool filled = false;
    for (std::string_view blanks;; blanks = take_blanks()) {
      if (sees("\"")) {
        path.back().append(blanks).append(take_quoted());
        filled = true;
        continue;
      }
      const std::string_view word = take_word();
      if (word.empty()) break;
      path.back() += blanks;
      for (const char c : word) {
        if (c == '.' && !filled) throw syntax_error("a key has an empty part; put it in quotes");
        filled = c != '.';
        if (filled) path.back() += c;
        if (!filled) path.emplace_back();
      }
    }
    if (!filled) throw syntax_error("a key is missing here");
    return path;
  }

  /// Calls `parse_member` for each member up to `closing`, which is empty for the end of the text.
  template <class Action>
  void parse_members(std::string_view closing, const Action& parse_member) {
    check_stack();
    skip_lines();
    for (bool separated = true; closing.empty() ? !at_end() : !take(closing);) {
      if (at_end()) throw syntax_error(fmt::format("a closing {} is missing", closing));
      if (!separated) throw syntax_error("a comma or a new line is missing, or a special character needs quotes");
      parse_member();
      separated = skip_lines();
      if (take(",")) separated = true;
      skip_lines();
    }
  }

  Node* parse_fields(std::string_view closing) {
    Node* object = tree_.add(Node::Sort::Object, here());
    parse_members(closing, [&] { parse_field(*object); });
    return object;
  }

  /// Takes the word `include`, unless it is the start of a key.
  bool take_include() {
    const size_t start = at_;
    if (take_word() == "include") {
      skip_lines();
      if (sees("\"") || sees("file(") || sees("url(") || sees("classpath(") || sees("required(")) return true;
    }
    at_ = start;
    return false;
  }

  /// What follows `include`, as a path. Nothing if it is to be skipped.
  std::optional<std::string> parse_included_name() {
    const Location location = here();
    if (take("file(")) {
      skip_lines();
      if (!sees("\"")) throw syntax_error("file() needs a name in quotes");
      std::string path = take_quoted();
      skip_lines();
      if (!take(")")) throw syntax_error("file() is not closed");
      return path;
    }
    if (!sees("\"")) throw Error("hocon-include", R"(include takes only "NAME" or file("PATH"))").at(location);
    const std::string name = take_quoted();
    if (includes_.bare == BareInclude::Skipped && includes_.open.empty()) {
      const std::string message = R"(this include reads nothing, as in Puppet; write include file("/PATH"))";
      log::warning_once(location.describe(), message, location);
      return std::nullopt;
    }
    if (contains(name, "://")) throw Error("hocon-include", "include reads only files, not a URL").at(location);
    return name.starts_with('/') ? name : join_path(parent_path(location.path()), name);
  }

  /// An empty Object if there is no such file.
  Node* read_included(const std::string& path, Location location) {
    if (!is_file(path)) {
      if (examine_path(path)) throw Error("hocon-include", "{} is not a regular file", path);
      return tree_.add(Node::Sort::Object, location);
    }
    if (contains(includes_.open, path)) throw Error("hocon-include-cycle", "{} includes itself", path);
    if (includes_.open.size() == kDeepestIncludes || ++includes_.count > kMostIncludes) {
      throw Error("hocon-include-limit", "a document may include {} files, nested {} deep", kMostIncludes,
                  kDeepestIncludes);
    }
    const uint32_t file = add_source(path, read_text_file(path), Quoting::Secret);
    require_line_feeds(source_text(file), {file, 0});
    includes_.open.push_back(path);
    Node* root = Parser(file, tree_, includes_, enclosing_).parse_document();
    includes_.open.pop_back();
    return root;
  }

  void parse_include(Node& object, Location location) {
    const std::optional<std::string> name = parse_included_name();
    if (!name) return;
    // A name without an extension stands for two files. The first wins, and its keys come first.
    const bool whole = name->ends_with(".conf") || name->ends_with(".json") || name->ends_with(".properties");
    const std::vector<std::string> paths = whole ? std::vector{*name} : std::vector{*name + ".conf", *name + ".json"};
    Node all;
    for (const std::string& path : paths)
      all.define_in_reverse(*located_at(location, [&] { return read_included(path, location); }));
    object.define_in_reverse(all);
  }

  void parse_field(Node& object) {
    const Location location = here();
    if (take_include()) return parse_include(object, location);
    const std::vector<std::string> path = parse_path();
    enclosing_.insert(enclosing_.end(), path.begin(), path.end());
    skip_lines();
    const bool appends = take("+=");
    if (!appends && !take("=") && !take(":") && !sees("{")) throw syntax_error("a key must be followed by =, : or {");
    skip_lines();
    Node* value = appends ? appended(parse_value()) : parse_value();
    enclosing_.resize(enclosing_.size() - path.size());
    for (size_t depth = path.size() - 1; depth > 0; --depth) {
      Node* outer = tree_.add(Node::Sort::Object, location);
      outer->define(path[depth], value);
      value = outer;
    }
    if (value->sort != Node::Sort::Substitution) value->location = location;
    object.define(path.front(), value);
  }

  /// `key += item` is short for `key = ${?key} [item]`.
  Node* appended(Node* item) {
    Node* earlier = tree_.add(Node::Sort::Substitution, item->location);
    earlier->keys = enclosing_;
    earlier->inherited = inherited_;
    earlier->optional = true;
    Node* list = tree_.add(Node::Sort::List, item->location);
    list->parts = {item};
    Node* both = tree_.add(Node::Sort::Concatenation, item->location);
    both->parts = {earlier, list};
    return both;
  }

  Node* parse_value() {
    const Location location = here();
    std::vector<Node*> parts;
    for (std::string_view blanks; Node* part = parse_part(); blanks = take_blanks()) {
      if (!blanks.empty()) {
        parts.push_back(tree_.add(Node::Sort::Blank, location));
        parts.back()->text = blanks;
      }
      parts.push_back(part);
    }
    if (parts.empty()) throw syntax_error("a value is missing, or a special character needs quotes");
    if (parts.size() == 1) return parts.front();
    Node* whole = tree_.add(Node::Sort::Concatenation, location);
    whole->parts = std::move(parts);
    return whole;
  }

  /// Null where a value ends.
  Node* parse_part() {
    const Location location = here();
    if (take("{")) return parse_fields("}");
    if (take("[")) {
      Node* list = tree_.add(Node::Sort::List, location);
      parse_members("]", [&] { list->parts.push_back(parse_value()); });
      return list;
    }
    if (take("${")) return parse_substitution(location);
    const bool quoted = sees("\"");
    std::string text = quoted ? take_quoted() : std::string(take_word());
    if (!quoted && text.empty()) return nullptr;
    Node* literal = tree_.add(Node::Sort::Literal, location);
    literal->value = quoted ? Value::string(text) : value_of_word(text);
    literal->bare = !quoted && literal->value.is_string();
    literal->text = std::move(text);
    return literal;
  }

  Node* parse_substitution(Location location) {
    Node* substitution = tree_.add(Node::Sort::Substitution, location);
    substitution->optional = take("?");
    take_blanks();
    substitution->inherited = inherited_;
    substitution->keys.assign(enclosing_.begin(), enclosing_.begin() + static_cast<ptrdiff_t>(inherited_));
    for (std::string& key : parse_path()) substitution->keys.push_back(std::move(key));
    if (!take("}")) throw syntax_error("a substitution is not closed");
    return substitution;
  }

  uint32_t file_;
  std::string_view text_;
  Tree& tree_;
  Includes& includes_;
  size_t at_ = 0;
  std::vector<std::string> enclosing_;  ///< The path from the root to the field being read.
  size_t inherited_ = enclosing_.size();
};

}  // namespace

Node* parse(uint32_t file, Tree& tree, BareInclude bare) {
  Includes includes{.bare = bare};
  return Parser(file, tree, includes).parse_document();
}

}  // namespace bunraku::hocon
