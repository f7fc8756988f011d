#include "store/query/syntax.h"

#include <algorithm>
#include <cmath>

#include "support/number_text.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::pql {
namespace {

using Test = Condition::Test;

/// What other languages write, and how PQL does.
constexpr std::pair<std::string_view, std::string_view> kCommonMistakes[] = {
    {"&&", "write 'and'"},
    {"||", "write 'or'"},
    {"AND ", "write 'and' in lower case"},
    {"OR ", "write 'or' in lower case"},
    {"DESC", "write 'desc' in lower case"},
    {"ASC", "write 'asc' in lower case"},
    {"null", "write 'is null' or 'is not null'"},
    {"=", "write one '=' to compare, and '~' to match"},
    {"~", "write '~' alone to match"},
};

std::optional<Value> as_json_string(std::string_view inside) {
  return empty_on_error<std::optional<Value>>([&] { return parse_strict_json(fmt::format("\"{}\"", inside)); });
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Query whole() {
    Query result = query();
    result.text = text_;
    if (next(); at_ < text_.size()) throw expected("the end of the query");
    return result;
  }

 private:
  Error error_at(Error error) const { return pointing_at(std::move(error), text_, at_); }

  Error expected(std::string_view what) {
    next();
    const std::string_view rest = text_.substr(at_);
    size_t size = 0;
    while (size < std::min<size_t>(rest.size(), 30) && is_word(rest[size])) ++size;
    const std::string_view token = rest.substr(0, std::max(size, utf8::offset_of(rest.substr(0, 4), 1)));
    Error error = error_at(Error("query-syntax", "expected {} but found {}", what,
                                 rest.empty() ? "the end of the query" : fmt::format("'{}'", token)));
    for (const auto& [spelling, advice] : kCommonMistakes) {
      if (rest.starts_with(spelling)) return error.note(std::string(advice));
    }
    return error;
  }

  char here() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  /// Moves past any space.
  char next() {
    while (is_space(here())) ++at_;
    return here();
  }

  bool take(std::string_view symbol) {
    next();
    if (!text_.substr(at_).starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) throw expected(fmt::format("'{}'", symbol));
  }

  std::string_view next_word() {
    next();
    size_t end = at_;
    while (end < text_.size() && is_word(text_[end])) ++end;
    return text_.substr(at_, end - at_);
  }

  bool take_word(std::string_view word) { return next_word() == word && take(word); }

  void expect_word(std::string_view word) {
    if (!take_word(word)) throw expected(fmt::format("'{}'", word));
  }

  /// The first character after the next word and any space.
  char after_word() {
    size_t end = next_word().size();
    end += at_;
    while (end < text_.size() && is_space(text_[end])) ++end;
    return end < text_.size() ? text_[end] : '\0';
  }

  template <class Read>
  auto nested(Read read) {
    if (++depth_ > kMostNesting) {
      throw error_at(Error("query-too-large", "the query is nested more than {} deep", kMostNesting));
    }
    auto result = read();
    --depth_;
    return result;
  }

  void count_term() {
    if (++terms_ <= kMostTerms) return;
    throw error_at(Error("query-too-large", "the query has more than {} conditions and columns", kMostTerms))
        .note(R"(a list counts as one: certname in ["a", "b"])");
  }

  /// The text between a pair of quotes, with its escapes.
  std::string_view quoted() {
    const char quote = here();
    size_t end = at_ + 1;
    while (end < text_.size() && text_[end] != quote) end += text_[end] == '\\' ? 2 : 1;
    if (end >= text_.size()) throw error_at(Error("query-syntax", "this quote is never closed"));
    const std::string_view inside = text_.substr(at_ + 1, end - at_ - 1);
    at_ = end + 1;
    return inside;
  }

  Value string() {
    if (next() == '\'') return Value::string(replace_all(quoted(), "\\'", "'"));
    if (here() != '"') throw expected("a string in quotes");
    const size_t start = at_;
    if (std::optional<Value> text = as_json_string(quoted())) return *text;
    at_ = start;
    throw error_at(
        Error("query-syntax", "a string in double quotes takes only JSON's escapes, and no line break or tab"))
        .note(R"(for a regular expression, use single quotes or double the backslash: '\d' or "\\d")");
  }

  Value number() {
    const size_t start = at_;
    const auto digits = [&] {
      if (!is_digit(here())) throw expected("a digit");
      while (is_digit(here())) ++at_;
    };
    const auto one_of = [&](std::string_view marks) { return contains(marks, std::string(1, here())) && ++at_ > 0; };
    one_of("-");
    digits();
    const bool real = one_of(".");
    if (real) digits();
    if (real && one_of("eE")) {
      one_of("+-");
      digits();
    }
    const std::string_view written = text_.substr(start, at_ - start);
    if (real) {
      if (const auto value = ruby_float(written); value && std::isfinite(*value)) return Value::floating(*value);
    } else if (const auto value = ruby_integer(written, 10)) {
      return Value::integer(*value);
    }
    at_ = start;
    throw error_at(Error("query-syntax", "this number does not fit in 64 bits"));
  }

  Value list() {
    expect("[");
    Array items;
    if (take("]")) return Value::array();
    items.push_back(literal());
    while (take(",")) items.push_back(literal());
    if (!take("]")) throw expected("',' or ']'");
    return Value::array(std::move(items));
  }

  Value literal() {
    if (next() == '"' || here() == '\'') return string();
    if (here() == '-' || is_digit(here())) return number();
    if (here() == '[') return nested([&] { return list(); });
    if (take_word("true")) return Value::boolean(true);
    if (take_word("false")) return Value::boolean(false);
    throw expected("a string in quotes, a number, true or false");
  }

  void path_step(Array& path) {
    const size_t start = at_;
    if (text_.substr(at_).starts_with("match(")) {
      expect("match(");
      if (here() != '"') throw expected("a regular expression in double quotes");
      path.push_back(Value::array({Value::string(quoted())}));
      expect(")");
    } else if (here() == '"') {
      path.push_back(Value::string(quoted()));
    } else {
      at_ = std::min(text_.find_first_of(" \t\r\n.\",[](){}!<=>~", at_), text_.size());
      if (at_ == start) throw expected("a key");
      path.push_back(Value::string(text_.substr(start, at_ - start)));
    }
    while (here() == '[') {
      ++at_;
      const auto index = ruby_integer(next_word(), 10);
      if (!index || *index > INT32_MAX) throw expected("a position in the array");
      at_ += next_word().size();
      path.push_back(Value::integer(*index));
      expect("]");
    }
  }

  Field field() {
    Field result;
    result.name = next_word();
    result.position = at_;
    if (result.name.empty()) throw expected("a field");
    at_ += result.name.size();
    if (here() == '?') result.name += text_[at_++];
    while (here() == '.') {
      ++at_;
      path_step(result.path);
      if (result.path.size() > kMostNesting) {
        throw error_at(Error("query-too-large", "the path has more than {} steps", kMostNesting));
      }
    }
    result.text = text_.substr(result.position, at_ - result.position);
    return result;
  }

  Column column() {
    count_term();
    Column result;
    next();
    result.position = at_;
    if (after_word() != '(') {
      result.field = field();
      return result;
    }
    result.function = next_word();
    try {
      check_function_name(result.function);
    } catch (const Error& error) {
      throw error_at(error);
    }
    expect(result.function);
    expect("(");
    if (result.function != "count" || next() != ')') result.field = field();
    if (result.function == "to_string") {
      expect(",");
      result.format = string().as_string();
    }
    expect(")");
    return result;
  }

  std::vector<Column> columns() {
    std::vector<Column> result = {column()};
    while (take(",")) result.push_back(column());
    return result;
  }

  std::shared_ptr<const Query> subquery() {
    return std::make_shared<Query>(nested([&] { return query(); }));
  }

  static Condition negated(Condition operand) { return {.test = Test::Not, .operands = {std::move(operand)}}; }

  Condition with_value(Condition result, Test test) {
    result.test = test;
    next();
    result.value_position = at_;
    result.value = test == Test::Match ? string() : literal();
    return result;
  }

  Condition membership(Condition result) {
    if (next() == '[' && result.fields.size() == 1) return with_value(std::move(result), Test::InList);
    result.test = Test::InQuery;
    result.query = subquery();
    return result;
  }

  /// What follows the field.
  Condition comparison(Condition result) {
    if (take_word("in")) return membership(std::move(result));
    if (take_word("is")) {
      result.test = take_word("not") ? Test::IsNotNull : Test::IsNull;
      expect_word("null");
      return result;
    }
    if (take("~>")) return with_value(std::move(result), Test::MatchPath);
    if (take("=")) return with_value(std::move(result), Test::Equal);
    if (take("~")) return with_value(std::move(result), Test::Match);
    if (take("!=")) return negated(with_value(std::move(result), Test::Equal));
    if (take("!~")) return negated(with_value(std::move(result), Test::Match));
    for (const std::string_view symbol : {"<=", ">=", "<", ">"}) {
      result.comparison = symbol;
      if (take(symbol)) return with_value(std::move(result), Test::Compare);
    }
    Error error = expected("one of = != ~ !~ ~> < <= > >= in is");
    throw equals_ignoring_case(result.fields[0].name, "not") ? error.note("write '!' for 'not'") : std::move(error);
  }

  Condition operand() {
    if (take("!")) return negated(nested([&] { return operand(); }));
    if (take("(")) {
      Condition inner = nested([&] { return chain(Test::Or); });
      if (!take(")")) throw expected("'and', 'or' or ')'");
      return inner;
    }
    count_term();
    Condition result;
    if (take("[")) {
      result.fields.push_back(field());
      while (take(",")) result.fields.push_back(field());
      expect("]");
      expect_word("in");
      return membership(std::move(result));
    }
    if (after_word() == '{') {
      result.test = Test::Related;
      result.query = subquery();
      return result;
    }
    result.fields.push_back(field());
    return comparison(std::move(result));
  }

  /// Operands joined by `and`, or such chains joined by `or`.
  Condition chain(Test test) {
    const auto link = [&] { return test == Test::Or ? chain(Test::And) : operand(); };
    Condition result;
    result.test = test;
    result.operands.push_back(link());
    while (take_word(test == Test::Or ? "or" : "and")) result.operands.push_back(link());
    return result.operands.size() == 1 ? std::move(result.operands[0]) : std::move(result);
  }

  int64_t row_count(int64_t least) {
    const bool numeric = next() == '-' || is_digit(here());
    const size_t start = at_;
    const Value count = numeric ? number() : Value();
    if (count.is_integer() && count.as_integer() >= least) return count.as_integer();
    at_ = start;
    throw expected(fmt::format("a whole number, {} or more,", least));
  }

  Ordering ordering() {
    Ordering result{column(), take_word("desc")};
    if (!result.descending) take_word("asc");
    return result;
  }

  bool paging_clause(Query& result) {
    if (!result.limit && take_word("limit")) {
      result.limit = row_count(1);
    } else if (!result.offset && take_word("offset")) {
      result.offset = row_count(0);
    } else if (result.order.empty() && take_word("order")) {
      expect_word("by");
      result.order.push_back(ordering());
      while (take(",")) result.order.push_back(ordering());
    } else {
      return false;
    }
    return true;
  }

  Query query() {
    Query result;
    result.entity = next_word();
    result.position = at_;
    if (result.entity.empty()) throw expected("an entity, such as nodes,");
    at_ += result.entity.size();
    if (take("[")) {
      if (next() != ']') result.columns = columns();
      if (!take("]")) throw expected("',' or ']'");
    }
    expect("{");
    const std::string_view word = next_word();
    if (here() != '}' && word != "group" && word != "order" && word != "limit" && word != "offset") {
      result.filter = chain(Test::Or);
    }
    if (take_word("group")) {
      expect_word("by");
      result.groups = columns();
    }
    bool paged = false;
    while (paging_clause(result)) paged = true;
    if (!take("}")) throw expected(paged || !result.groups.empty() ? "'}'" : "'and', 'or' or '}'");
    return result;
  }

  std::string_view text_;
  size_t at_ = 0;
  size_t depth_ = 0;
  size_t terms_ = 0;
};

}  // namespace

bool Column::aggregates() const { return !function.empty() && function != "to_string" && function != "jsonb_typeof"; }

bool Query::summarises() const { return !groups.empty() || std::ranges::any_of(columns, &Column::aggregates); }

Query parse(std::string_view text) {
  if (trim(text).starts_with('[')) return parse_ast(text, "");
  if (text.size() > kMostBytes) throw Error("query-too-large", "the query is longer than {} bytes", kMostBytes);
  if (const auto position = utf8::find_invalid(text)) {
    throw pointing_at(Error("query-syntax", "this byte is not UTF-8"), text.substr(0, *position), *position);
  }
  return Parser(text).whole();
}

void check_function_name(std::string_view name) {
  const std::vector<std::string> functions = {"avg", "count", "jsonb_typeof", "max", "min", "sum", "to_string"};
  if (contains(functions, name)) return;
  throw Error("query-unsupported", "the function '{}' is not supported", name)
      .note("the functions are " + join(functions, ", "));
}

Value parse_strict_json(std::string_view text) {
  // Clients join conditions two at a time, so a long chain is as deep.
  constexpr int kDeepestJson = 1000;
  for (size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 2)) {
    if (contains(R"("\/bfnrtu)", text.substr(at + 1, 1))) continue;
    throw Error("query-syntax", "it has an escape that JSON lacks")
        .note(R"(for a regular expression, double the backslash: "\\d")");
  }
  return parse_json(text, "", {.max_nesting = kDeepestJson});
}

Column column_named(std::string_view name) { return {.field = {.name = std::string(name), .text = std::string(name)}}; }

Condition field_is(std::string_view field, std::string_view value) {
  return {.test = Test::Equal, .fields = {column_named(field).field}, .value = Value::string(value)};
}

void require(Query& query, Condition condition) {
  if (query.filter) condition = {.operands = {std::move(*query.filter), std::move(condition)}};
  query.filter = std::move(condition);
}

Query make_query(std::string_view entity, const std::vector<std::string_view>& columns,
                 std::vector<Condition> conditions) {
  Query query{.entity = std::string(entity)};
  for (const std::string_view name : columns) query.columns.push_back(column_named(name));
  if (!conditions.empty()) query.filter = Condition{.operands = std::move(conditions)};
  return query;
}

Error pointing_at(Error error, std::string_view text, size_t position) {
  if (position == kNoPosition) return error;
  constexpr size_t kReach = 60;
  const std::string_view before = text.substr(0, position);
  const size_t line_start = before.rfind('\n') + 1;
  const size_t start = utf8::start_of(text, std::max(line_start, position - std::min(position, kReach)));
  size_t end = std::min({text.find_first_of("\r\n", position), position + kReach, text.size()});
  if (end < text.size()) end = utf8::start_of(text, end);
  return error.note(fmt::format(
      "at line {}, column {} of the query:\n    {}\n    {}^", std::count(before.begin(), before.end(), '\n') + 1,
      utf8::count(before.substr(line_start)) + 1, replace_all(text.substr(start, end - start), "\t", " "),
      std::string(utf8::count(before.substr(start)), ' ')));
}

}  // namespace bunraku::pql
