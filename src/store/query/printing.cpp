// From a query's tree to PQL.

#include "store/database.h"
#include "store/query/syntax.h"
#include "support/text.h"

namespace bunraku::pql {
namespace {

std::string printed(const Field& field) { return field.text; }

std::string printed(const Column& column) {
  if (column.function == "to_string") {
    return fmt::format("to_string({}, {})", column.field.text, storable_json(Value::string(column.format)));
  }
  return column.function.empty() ? column.field.text : fmt::format("{}({})", column.function, column.field.text);
}

std::string printed(const Ordering& key) { return printed(key.column) + (key.descending ? " desc" : ""); }

std::string printed(const Condition& condition);

template <class Part>
std::string printed(const std::vector<Part>& parts, std::string_view separator = ", ") {
  std::string all;
  for (const Part& part : parts) all.append(all.empty() ? "" : separator).append(printed(part));
  return all;
}

std::string printed(const Condition& condition) {
  using enum Condition::Test;
  const std::string fields = printed(condition.fields);
  // JSON's strings, numbers and lists are PQL's too.
  const std::string value = storable_json(condition.value);
  switch (condition.test) {
    case And: return fmt::format("({})", printed(condition.operands, " and "));
    case Or: return fmt::format("({})", printed(condition.operands, " or "));
    case Not: return "!" + printed(condition.operands);
    case Equal: return fmt::format("{} = {}", fields, value);
    case Compare: return fmt::format("{} {} {}", fields, condition.comparison, value);
    case Match: return fmt::format("{} ~ {}", fields, value);
    case MatchPath: return fmt::format("{} ~> {}", fields, value);
    case IsNull: return fields + " is null";
    case IsNotNull: return fields + " is not null";
    case InList: return fmt::format("{} in {}", fields, value);
    case InQuery:
      return (condition.fields.size() > 1 ? "[" + fields + "]" : fields) + " in " + to_pql(*condition.query);
    case Related: break;
  }
  return to_pql(*condition.query);
}

}  // namespace

std::string to_pql(const Query& query) {
  std::vector<std::string> clauses;
  if (query.filter) clauses.push_back(printed(*query.filter));
  if (!query.groups.empty()) clauses.push_back("group by " + printed(query.groups));
  if (!query.order.empty()) clauses.push_back("order by " + printed(query.order));
  if (query.limit) clauses.push_back(fmt::format("limit {}", *query.limit));
  if (query.offset) clauses.push_back(fmt::format("offset {}", *query.offset));
  const std::string columns = query.columns.empty() ? "" : fmt::format("[{}]", printed(query.columns));
  return fmt::format("{}{} {{ {} }}", query.entity, columns, join(clauses, " "));
}

}  // namespace bunraku::pql
