// From PuppetDB's AST language, which is JSON, to the tree that PQL makes.

#include <algorithm>

#include "store/query/patterns.h"
#include "store/query/syntax.h"
#include "support/number_text.h"
#include "support/scoped_value.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::pql {
namespace {

constexpr std::string_view kComparisons[] = {"<", "<=", ">", ">="};

Error malformed(const Value& clause, std::string_view complaint) {
  constexpr size_t kMostQuoted = 120;
  const std::string json = to_lossy_json(clause);
  return Error("query-syntax", "{}", complaint)
      .note(json.size() <= kMostQuoted ? "in " + json
                                       : fmt::format("in {}...", json.substr(0, utf8::start_of(json, kMostQuoted))));
}

/// In lower case. Empty for anything but an array that starts with a string.
std::string operator_of(const Value& clause) {
  return clause.is_array() && !clause.as_array().empty() ? ascii_lower(clause.as_array()[0].string_or()) : "";
}

std::span<const Value> arguments_of(const Value& clause, size_t least, size_t most, std::string_view wanted) {
  const std::span<const Value> arguments = std::span(clause.as_array()).subspan(1);
  if (arguments.size() >= least && arguments.size() <= most) return arguments;
  throw malformed(clause, fmt::format("'{}' takes {}", operator_of(clause), wanted));
}

std::string_view string_in(const Value& clause, const Value& argument, std::string_view what) {
  if (!argument.is_string()) throw malformed(clause, fmt::format("{} must be a string", what));
  return argument.as_string();
}

std::string entity_named(std::string_view name) { return replace_all(name, "-", "_"); }

bool is_paging(const Value& clause) {
  const std::string name = operator_of(clause);
  return name == "limit" || name == "offset" || name == "order_by";
}

bool is_selection(const Value& clause) { return entity_named(operator_of(clause)).starts_with("select_"); }

/// One, or a list of them.
Array one_or_more(const Value& given) {
  return given.is_array() && operator_of(given) != "function" ? given.as_array() : Array{given};
}

Condition within(std::string_view entity, Condition condition) {
  return {.test = Condition::Test::Related,
          .query = std::make_shared<Query>(make_query(entity, {}, {std::move(condition)}))};
}

/// PuppetDB puts quotes round the pattern and seeks it in the parameter's JSON, so it must match a whole string.
Value parameter_pattern(const Value& pattern) { return enclosed_pattern("(?:^|\")", pattern.as_string(), "(?:\"|$)"); }

class AstReader {
 public:
  /// `entity` is that of the route, or of the query round this one. Empty at the root.
  Query query(const Value& clause, std::string_view entity) {
    Query result{.entity = std::string(entity)};
    const ScopedValue context(entity_, entity_);
    if (operator_of(clause) == "from") {
      const auto arguments = arguments_of(clause, 1, SIZE_MAX, "an entity, and then perhaps a query and paging");
      result.entity = entity_named(string_in(clause, arguments[0], "the entity"));
      read_clauses(result, arguments.subspan(1));
    } else if (entity.empty()) {
      throw malformed(clause, R"(here an AST query must start with "from")")
          .note(R"(for example: ["from", "nodes", ["=", "certname", "a"]])");
    } else {
      read_body(result, clause);
    }
    return result;
  }

 private:
  using Test = Condition::Test;

  template <class Read>
  auto nested(Read read) {
    const ScopedValue deeper(depth_, depth_ + 1);
    if (depth_ > kMostNesting) throw Error("query-too-large", "the query is nested more than {} deep", kMostNesting);
    return read();
  }

  void count_term() {
    if (++terms_ <= kMostTerms) return;
    throw Error("query-too-large", "the query has more than {} conditions and columns", kMostTerms)
        .note(R"(a list counts as one: ["in", "certname", ["array", ["a", "b"]]])");
  }

  /// Perhaps a query, and then paging.
  void read_clauses(Query& result, std::span<const Value> clauses) {
    if (!clauses.empty() && !is_paging(clauses[0])) {
      read_body(result, clauses[0]);
      clauses = clauses.subspan(1);
    }
    for (const Value& clause : clauses) read_paging(result, clause);
  }

  void read_body(Query& result, const Value& clause) {
    entity_ = result.entity;
    if (operator_of(clause) == "extract") {
      read_extract(result, clause);
    } else {
      result.filter = condition(clause);
    }
  }

  void read_extract(Query& result, const Value& clause) {
    auto rest = arguments_of(clause, 1, 3, "fields, and then perhaps a query and 'group_by'");
    for (const Value& given : one_or_more(rest[0])) result.columns.push_back(column(clause, given));
    rest = rest.subspan(1);
    if (!rest.empty() && operator_of(rest.back()) == "group_by") {
      for (const Value& given : arguments_of(rest.back(), 1, SIZE_MAX, "one or more fields")) {
        result.groups.push_back(column(rest.back(), given));
      }
      rest = rest.first(rest.size() - 1);
    }
    if (rest.size() > 1) throw malformed(clause, "only 'group_by' may follow the query of 'extract'");
    if (rest.empty() || rest[0].is_undef()) return;
    if (depth_ == 0 || !is_selection(rest[0])) {
      result.filter = condition(rest[0]);
      return;
    }
    result.entity = without_prefix(entity_named(operator_of(rest[0])), "select_");
    const auto clauses = arguments_of(rest[0], 0, SIZE_MAX, "a query");
    if (!clauses.empty() && operator_of(clauses[0]) == "extract") throw malformed(clause, "'extract' comes twice");
    read_clauses(result, clauses);
  }

  void read_paging(Query& result, const Value& clause) {
    if (!is_paging(clause)) throw malformed(clause, "only 'limit', 'offset' and 'order_by' may follow the query");
    const std::string name = operator_of(clause);
    const Value& given = arguments_of(clause, 1, 1, "one argument")[0];
    std::optional<int64_t>& count = name == "limit" ? result.limit : result.offset;
    if (name == "order_by" ? !result.order.empty() : count.has_value()) {
      throw malformed(clause, fmt::format("'{}' comes twice", name));
    }
    if (name == "order_by") {
      if (!given.is_array()) throw malformed(clause, "'order_by' takes a list");
      for (const Value& key : given.as_array()) result.order.push_back(ordering(clause, key));
      return;
    }
    const int64_t least = name == "limit" ? 1 : 0;
    if (given.integer_or(-1) < least) {
      throw malformed(clause, fmt::format("'{}' must be a whole number, {} or more", name, least));
    }
    count = given.as_integer();
  }

  Ordering ordering(const Value& clause, const Value& key) {
    const Array parts = one_or_more(key);
    const std::string direction = parts.size() == 2 ? ascii_lower(parts[1].string_or()) : "";
    if (parts.size() != 1 && direction != "asc" && direction != "desc") {
      throw malformed(clause, R"(each key of 'order_by' is a field, or a list of a field and "asc" or "desc")");
    }
    return {column(clause, parts[0]), direction == "desc"};
  }

  Column column(const Value& clause, const Value& given) {
    count_term();
    if (operator_of(given) == "function") return function(given);
    return {.field = parse_field(string_in(clause, given, "a field"))};
  }

  static Column function(const Value& clause) {
    const Value& name = arguments_of(clause, 1, SIZE_MAX, "a name")[0];
    Column result{.function = std::string(string_in(clause, name, "a function's name"))};
    check_function_name(result.function);
    const auto arguments = name == "count"       ? arguments_of(clause, 1, 2, "count and at most one field")
                           : name == "to_string" ? arguments_of(clause, 3, 3, "to_string, a field and a format")
                                                 : arguments_of(clause, 2, 2, "a name and one field");
    if (arguments.size() > 1) result.field = parse_field(string_in(clause, arguments[1], "a field"));
    if (arguments.size() > 2) result.format = string_in(clause, arguments[2], "the format");
    return result;
  }

  Value literal(const Value& clause, const Value& given) {
    if (given.is_array()) {
      for (const Value& item : given.as_array()) nested([&] { return literal(clause, item); });
    } else if (given.is_hash() || given.is_undef()) {
      throw malformed(clause, "a value must be a string, a number, true, false or a list of those");
    }
    return given;
  }

  /// A chain that was built two at a time becomes one list, and does not count as deep.
  void add_operands(Condition& chain, const Value& clause) {
    check_stack();
    for (const Value& operand : arguments_of(clause, 1, SIZE_MAX, "one or more queries")) {
      if (operator_of(operand) == operator_of(clause)) {
        add_operands(chain, operand);
      } else {
        chain.operands.push_back(nested([&] { return condition(operand); }));
      }
    }
  }

  Condition condition(const Value& clause) {
    const std::string name = operator_of(clause);
    if (name == "and" || name == "or") {
      Condition chain{.test = name == "and" ? Test::And : Test::Or};
      add_operands(chain, clause);
      return chain.operands.size() == 1 ? std::move(chain.operands[0]) : std::move(chain);
    }
    if (name == "not") {
      const Value& operand = arguments_of(clause, 1, 1, "one query")[0];
      return {.test = Test::Not, .operands = {nested([&] { return condition(operand); })}};
    }
    count_term();
    if (name == "in") return membership(clause);
    if (name == "subquery") return related(clause);
    if (name == "=" || name == "~" || name == "~>" || name == "null?" || contains(kComparisons, name)) {
      return comparison(clause, name);
    }
    if (name.empty()) throw malformed(clause, "a query is an array that starts with an operator");
    throw malformed(clause, fmt::format("'{}' is not an operator that can stand here", name))
        .note("those are = < <= > >= ~ ~> null? in subquery and or not");
  }

  Condition comparison(const Value& clause, std::string_view name) {
    const auto arguments = arguments_of(clause, 2, 2, "a field and a value");
    const Value& value = arguments[1];
    Condition result;
    if (name == "null?" || (name == "=" && value.is_undef())) {
      if (name != "=" && !value.is_boolean()) throw malformed(clause, "'null?' takes a field, and true or false");
      result.test = name == "=" || value.as_boolean() ? Test::IsNull : Test::IsNotNull;
      return with_subject(clause, arguments[0], std::move(result));
    }
    result.test = name == "="    ? Test::Equal
                  : name == "~"  ? Test::Match
                  : name == "~>" ? Test::MatchPath
                                 : Test::Compare;
    if (result.test == Test::Compare) result.comparison = *std::ranges::find(kComparisons, name);
    if (result.test == Test::Match) string_in(clause, value, "a regular expression");
    result.value = literal(clause, value);
    return with_subject(clause, arguments[0], std::move(result));
  }

  /// Gives `test` what it is a test of.
  static Condition with_subject(const Value& clause, const Value& subject, Condition test) {
    const std::string kind = operator_of(subject);
    if (kind == "function") {
      test.call = function(subject);
      test.fields = {test.call->field};
      if (test.call->aggregates()) throw malformed(clause, "a function of many rows cannot be tested");
    } else if (kind == "fact" || kind == "parameter") {
      const std::string_view name = string_in(clause, arguments_of(subject, 1, 1, "a name")[0], "the name");
      return kind == "fact" ? fact_test(name, std::move(test)) : parameter_test(name, std::move(test));
    } else if (subject == Value::strings({"node", "active"})) {
      if (test.test != Test::Equal || !test.value.is_boolean()) {
        throw malformed(clause, R"(["node", "active"] must be = true or false)");
      }
      return field_is("node_state", test.value.as_boolean() ? "active" : "inactive");
    } else {
      test.fields = {parse_field(string_in(clause, subject, "a field"))};
    }
    return test;
  }

  /// A name with a dot in it is a path too, as in PuppetDB.
  static Condition fact_test(std::string_view name, Condition test) {
    Condition of_inventory = test;
    if (test.test == Test::Equal && !test.value.is_array() && !contains(name, ".")) {
      of_inventory.fields = {{.name = "facts", .path = {Value::string(name)}, .text = std::string(name)}};
      return within("inventory", std::move(of_inventory));
    }
    test.fields = {column_named("value").field};
    Condition by_name = within("facts", {.operands = {field_is("name", name), std::move(test)}});
    if (!contains(name, ".")) return by_name;
    of_inventory.fields = {parse_field(fmt::format("facts.{}", name))};
    if (of_inventory.test == Test::Compare) {
      Condition is_number{.test = Test::Equal, .fields = of_inventory.fields, .value = Value::string("number")};
      is_number.call = {.field = of_inventory.fields[0], .function = "jsonb_typeof"};
      of_inventory = {.operands = {std::move(of_inventory), std::move(is_number)}};
    }
    return {.test = Test::Or, .operands = {std::move(by_name), within("inventory", std::move(of_inventory))}};
  }

  static Condition parameter_test(std::string_view name, Condition test) {
    test.fields = {{.name = "parameters", .path = {Value::string(name)}, .text = std::string(name)}};
    test.whole_value = true;
    if (test.test == Test::Match) test.value = parameter_pattern(test.value);
    return test;
  }

  Condition membership(const Value& clause) {
    const auto arguments = arguments_of(clause, 2, 2, "fields, and then 'array', 'extract' or 'from'");
    const std::string source = operator_of(arguments[1]);
    if (source == "array") {
      const Value& list = arguments_of(arguments[1], 1, 1, "a list")[0];
      if (!list.is_array()) throw malformed(clause, "'array' takes a list");
      const Array subject = one_or_more(arguments[0]);
      return with_subject(clause, subject.size() == 1 ? subject[0] : arguments[0],
                          {.test = Test::InList, .value = literal(clause, list)});
    }
    if (source != "extract" && source != "from") throw malformed(clause, "'in' takes 'array', 'extract' or 'from'");
    Condition result{.test = Test::InQuery};
    for (const Value& field : one_or_more(arguments[0])) {
      result.fields.push_back(parse_field(string_in(clause, field, "a field")));
    }
    if (result.fields.empty()) throw malformed(clause, "'in' needs a field");
    result.query = std::make_shared<Query>(nested([&] { return query(arguments[1], std::string(entity_)); }));
    return result;
  }

  Condition related(const Value& clause) {
    const auto arguments = arguments_of(clause, 2, 2, "an entity and a query");
    Query inner{.entity = entity_named(string_in(clause, arguments[0], "the entity"))};
    const ScopedValue context(entity_, inner.entity);
    inner.filter = nested([&] { return condition(arguments[1]); });
    return {.test = Test::Related, .query = std::make_shared<Query>(std::move(inner))};
  }

  std::string entity_;
  size_t depth_ = 0;
  size_t terms_ = 0;
};

/// What lies between `opening` and the first `closing` that ends a step, if `rest` starts so.
std::optional<std::string_view> take_enclosed(std::string_view& rest, std::string_view opening,
                                              std::string_view closing) {
  if (!rest.starts_with(opening)) return std::nullopt;
  for (size_t at = rest.find(closing, opening.size()); at != std::string_view::npos; at = rest.find(closing, at + 1)) {
    const std::string_view after = rest.substr(at + closing.size());
    if (rest[at - 1] == '\\' || !(after.empty() || after.starts_with('.') || after.starts_with('['))) continue;
    return std::exchange(rest, after).substr(opening.size(), at - opening.size());
  }
  return std::nullopt;
}

/// Takes each `[N]` off the end of `key`. It stops at more than a path may have.
Array take_positions(std::string_view& key) {
  Array positions;
  while (key.ends_with(']') && contains(key, '[') && positions.size() <= kMostNesting) {
    const size_t start = key.rfind('[');
    const std::string_view digits = key.substr(start + 1, key.size() - start - 2);
    const int64_t position = is_numeral(digits) ? ruby_integer(digits, 10).value_or(-1) : -1;
    if (position < 0 || position > INT32_MAX) break;
    positions.insert(positions.begin(), Value::integer(position));
    key = key.substr(0, start);
  }
  return positions;
}

/// False if the step is malformed.
bool take_step(std::string_view& rest, Array& path) {
  const size_t earlier = path.size();
  if (const auto pattern = take_enclosed(rest, "match(\"", "\")")) {
    path.push_back(Value::array({Value::string(*pattern)}));
  } else if (const auto quoted = take_enclosed(rest, "\"", "\"")) {
    path.push_back(Value::string(*quoted));
  }
  std::string_view key = rest.substr(0, rest.find('.'));
  rest.remove_prefix(key.size());
  const Array positions = take_positions(key);
  if (!key.empty()) path.push_back(Value::string(key));
  const bool one_key = path.size() == earlier + 1;
  path.insert(path.end(), positions.begin(), positions.end());
  return one_key;
}

}  // namespace

Field parse_field(std::string_view text) {
  Field field{.name = std::string(text.substr(0, text.find('.'))), .text = std::string(text)};
  if (field.name.empty()) throw malformed(Value::string(text), "expected a field");
  for (std::string_view rest = text.substr(field.name.size()); !rest.empty();) {
    rest.remove_prefix(1);
    if (!take_step(rest, field.path)) throw malformed(Value::string(text), "expected a key after each dot");
    if (field.path.size() > kMostNesting)
      throw Error("query-too-large", "the path has more than {} steps", kMostNesting);
  }
  return field;
}

Query parse_ast(std::string_view text, std::string_view entity) {
  if (text.size() > kMostBytes) throw Error("query-too-large", "the query is longer than {} bytes", kMostBytes);
  Value json;
  try {
    json = parse_strict_json(text);
  } catch (const Error& error) {
    Error refusal("query-syntax", "the query is not JSON: {}", error.message());
    for (const Error::Note& note : error.notes()) refusal.note(note.text);
    if (!trim(text).starts_with('[')) refusal.note("only /pdb/query/v4 itself takes PQL");
    throw std::move(refusal);
  }
  // An escape can give half of a surrogate pair.
  if (!empty_on_error<bool>([&] { return !to_json(json).empty(); })) {
    throw Error("query-syntax", "the query has a string that is not UTF-8, or a number that is too large");
  }
  Query query = AstReader().query(json, entity);
  if (!entity.empty() && query.entity != entity) {
    throw malformed(json, fmt::format("this route is for {}; only /pdb/query/v4 itself takes any entity", entity));
  }
  return query;
}

}  // namespace bunraku::pql
