#include "store/query/event_counts.h"

#include <array>

#include "support/text.h"

namespace bunraku::pql {
namespace {

// They are the first columns, and the subject's follow.
constexpr std::array<std::string_view, 4> kEventCounts = {"failures", "successes", "noops", "skips"};

bool only_tests_counts(const Condition& condition) {
  if (!condition.operands.empty()) return std::ranges::all_of(condition.operands, only_tests_counts);
  const bool compares = condition.test == Condition::Test::Equal || condition.test == Condition::Test::Compare;
  return compares && !condition.call && contains(kEventCounts, condition.fields[0].text);
}

Condition counts_filter(std::string_view text) {
  const Query query = parse_ast(text, "events");
  if (query.columns.empty() && query.filter && only_tests_counts(*query.filter)) return *query.filter;
  throw Error("query-request", "'counts_filter' must compare failures, successes, noops or skips with a number");
}

}  // namespace

Query counting_events(Query events, std::string_view subject, const Parameters& parameters) {
  if (subject != "certname" && subject != "containing_class" && subject != "resource") {
    throw Error("query-request", "'summarize_by' must be certname, containing_class or resource, not '{}'", subject);
  }
  const std::string counted = parameters.has("count_by") ? parameters.text("count_by") : "resource";
  if (counted != "resource" && counted != "certname") {
    throw Error("query-request", "'count_by' must be resource or certname, not '{}'", counted);
  }
  if (!events.columns.empty()) throw Error("query-unsupported", "counts of events cannot take 'extract'");
  events.counting = counted == "certname" ? Counting::Nodes : Counting::Events;
  events.groups = subject == "resource" ? std::vector{column_named("resource_type"), column_named("resource_title")}
                                        : std::vector{column_named(subject)};
  for (const std::string_view count : kEventCounts) events.columns.push_back(column_named(count));
  events.columns.insert(events.columns.end(), events.groups.begin(), events.groups.end());
  if (parameters.has("counts_filter")) events.group_filter = counts_filter(parameters.text("counts_filter"));
  return events;
}

void append_event_counts(std::string& json, const AnswerRow& row, std::string_view subject) {
  json.append(R"({"subject_type":")").append(subject).append(R"(","subject":{)");
  size_t column = kEventCounts.size();
  if (subject == "resource") {
    row.append_field(json += R"("type":)", column++);
    json += ',';
  }
  row.append_field(json += R"("title":)", column);
  json += '}';
  for (size_t i = 0; i < kEventCounts.size(); ++i)
    row.append_field(json.append(",\"").append(kEventCounts[i]).append("\":"), i);
  json += '}';
}

Value aggregate_event_counts(Database& database, const Query& counting, std::string_view subject) {
  std::array<int64_t, kEventCounts.size()> subjects{};
  int64_t total = 0;
  each_answer_row(database, counting, true, [&](const AnswerRow& row) {
    for (size_t i = 0; i < subjects.size(); ++i) subjects[i] += row.field(i).as_integer() > 0 ? 1 : 0;
    ++total;
  });
  Hash fields{{"summarize_by", Value::string(subject)}};
  for (size_t i = 0; i < subjects.size(); ++i) fields.set(kEventCounts[i], Value::integer(subjects[i]));
  return Value::hash(std::move(fields.set("total", Value::integer(total))));
}

}  // namespace bunraku::pql
