#include "classify/query.h"

#include <algorithm>

#include "classify/config.h"
#include "classify/python_text.h"
#include "support/error.h"
#include "support/number_text.h"
#include "support/text.h"

namespace bunraku::inventory {
namespace {

Value query_literal(std::string_view word) {
  if (equals_ignoring_case(word, "true")) return Value::boolean(true);
  if (equals_ignoring_case(word, "false")) return Value::boolean(false);
  const std::string_view digits = without_prefix(word, "-");
  const auto points = std::ranges::count(digits, '.');
  if (digits.find_first_not_of("0123456789.") != std::string_view::npos || points > 1 || digits.empty() ||
      digits == ".") {
    return Value::string(word);
  }
  if (const auto whole = points == 0 ? leading_integer(word) : std::nullopt) return Value::integer(*whole);
  return Value::floating(std::strtod(std::string(word).c_str(), nullptr));
}

class QueryParser {
 public:
  QueryParser(std::string_view text, const Config& config) : rest_(trim(text)), delimiter_(config.delimiter) {
    query_.text = rest_;
    query_.ignore_errors = config.inventory_ignore_failed_render;
  }

  Query parse() {
    while (rest_.starts_with('+')) read_option();
    std::string_view word = next_word("an export or 'if'");
    if (!equals_ignoring_case(word, "if")) {
      query_.selected = path_after_first(word);
      if (rest_.empty()) return std::move(query_);
      if (word = next_word("'if'"); !equals_ignoring_case(word, "if")) throw expected("'if'");
    }
    read_test(true);
    while (!rest_.empty()) {
      const std::string joiner = ascii_lower(next_word("'and' or 'or'"));
      if (joiner != "and" && joiner != "or") throw expected("'and' or 'or'");
      read_test(joiner == "and");
    }
    return std::move(query_);
  }

 private:
  Error expected(std::string_view what) const {
    return Error("inventory-bad-query", "expected {} in the query '{}'", what, query_.text)
        .note("a query reads like $[ exports:ip if exports:role == web and exports:site == self:site ]");
  }

  void read_option() {
    const std::string_view option = rest_.substr(0, rest_.find_first_of("+ \t\n", 1));
    if (equals_ignoring_case(option, "+AllEnvs")) {
      query_.all_environments = true;
    } else if (equals_ignoring_case(option, "+IgnoreErrors")) {
      query_.ignore_errors = true;
    } else {
      throw expected("+AllEnvs or +IgnoreErrors");
    }
    rest_ = trim(rest_.substr(option.size()));
  }

  std::string_view next_word(std::string_view wanted) {
    if (rest_.empty()) throw expected(wanted);
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n"));
    rest_ = trim(rest_.substr(word.size()));
    return word;
  }

  Path path_after_first(std::string_view word) const {
    Path path = split_path(word, delimiter_);
    if (path.size() < 2) throw expected(fmt::format("exports{}KEY", delimiter_));
    path.erase(path.begin());
    return path;
  }

  bool starts_in(std::string_view word, std::string_view root) const {
    return equals_ignoring_case(split_path(word, delimiter_).front(), root);
  }

  void read_test(bool joined_by_and) {
    std::string_view exported = next_word("a test");
    const std::string_view comparison = next_word("== or !=, between spaces,");
    if (comparison != "==" && comparison != "!=") throw expected("== or !=, between spaces,");
    std::string_view other = next_word("a value to compare with");
    if (starts_in(other, "exports")) std::swap(exported, other);
    if (!starts_in(exported, "exports") || starts_in(other, "exports")) throw expected("one export in each test");

    Query::Test test{
        .joined_by_and = joined_by_and, .exported = path_after_first(exported), .wants_equal = comparison == "=="};
    if (starts_in(other, "self")) {
      test.own_parameter = other.substr(std::min(other.size(), std::string_view("self").size() + delimiter_.size()));
    } else {
      test.literal = query_literal(other);
    }
    query_.tests.push_back(std::move(test));
  }

  std::string_view rest_;
  std::string_view delimiter_;
  Query query_;
};

bool paths_overlap(const Path& a, const Path& b) {
  return std::equal(a.begin(), a.begin() + static_cast<ptrdiff_t>(std::min(a.size(), b.size())), b.begin());
}

}  // namespace

Path split_path(std::string_view text, std::string_view delimiter) {
  Path path;
  size_t start = 0;
  for (size_t at = 0; (at = text.find(delimiter, at)) != std::string_view::npos; at += delimiter.size()) {
    if (at > 0 && text[at - 1] == '\\') continue;
    path.emplace_back(text.substr(start, at - start));
    start = at + delimiter.size();
  }
  path.emplace_back(text.substr(start));
  return path;
}

Query Query::parse(std::string_view text, const Config& config) { return QueryParser(text, config).parse(); }

bool Query::admits(const Value& exports, const Array& operands) const {
  bool result = true;
  for (size_t at = 0; at < tests.size(); ++at) {
    const Value* found = find_export(exports, tests[at].exported);
    const bool passes = found != nullptr && python_equal(*found, operands[at]) == tests[at].wants_equal;
    result = tests[at].joined_by_and ? result && passes : result || passes;
  }
  return result;
}

bool Query::reads(const Path& path) const {
  return (selected && paths_overlap(*selected, path)) ||
         std::ranges::any_of(tests, [&](const Test& test) { return paths_overlap(test.exported, path); });
}

const Value* find_export(const Value& exports, const Path& path) {
  const Value* value = &exports;
  for (const std::string& key : path) {
    value = value->is_hash() ? value->as_hash().find(key) : nullptr;
    if (value == nullptr) break;
  }
  return value;
}

}  // namespace bunraku::inventory
