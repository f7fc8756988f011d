#include "store/rows.h"

#include "support/ranges.h"
#include "value/json.h"

namespace bunraku {

int64_t single_integer(Database& database, std::string_view sql, const Array& parameters) {
  return database.rows(sql, parameters).at(0).at(0).as_integer();
}

std::string placeholders(size_t first, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text.append(i == 0 ? "$" : ", $").append(std::to_string(first + i));
  return text;
}

std::string_view json_strings(const Database& database) {
  return is_sqlite(database) ? "(SELECT value FROM json_each($1))" : "(SELECT jsonb_array_elements_text($1::jsonb))";
}

std::string_view json_integers(const Database& database) {
  return is_sqlite(database) ? json_strings(database) : "(SELECT jsonb_array_elements_text($1::jsonb)::bigint)";
}

void note_names(Database& database, std::string_view environment, std::string_view producer) {
  if (!environment.empty()) {
    database.execute("INSERT INTO environments VALUES ($1) ON CONFLICT DO NOTHING", {Value::string(environment)});
  }
  if (!producer.empty()) {
    database.execute("INSERT INTO producers VALUES ($1) ON CONFLICT DO NOTHING", {Value::string(producer)});
  }
}

std::vector<ContainmentEdge> containment_in_layout(const Value& layout) {
  const Array ends = layout.get("edges").array_or_empty();
  const auto end = [&](size_t position) { return static_cast<ResourceId>(ends[position].as_integer()); };
  std::vector<ContainmentEdge> edges;
  for (size_t i = 0; i + 1 < ends.size(); i += 2) edges.push_back({end(i), end(i + 1)});
  return edges;
}

Value json_column(const Value& data) { return Value::string(storable_json(data)); }

Value time_column(EpochMillis time) { return Value::string(iso_time(time)); }

Value column_json(const Value& column) {
  constexpr int kDeepestNesting = 1000;
  return column.is_string() ? parse_json(column.as_string(), "the store", {.max_nesting = kDeepestNesting}) : Value();
}

EpochMillis column_time(const Value& column) {
  return column.is_string() ? parse_iso_time(column.as_string()).value_or(0) : 0;
}

std::vector<std::string> listed_strings(const Value& list) {
  return strings_of(list.as_array(), [](const Value& item) { return item.string_or(); });
}

bool is_outdated(EpochMillis time, EpochMillis stored) {
  constexpr EpochMillis kRecent = 3'600'000;
  const EpochMillis now = epoch_millis();
  // A time without a fraction may be any moment of its second.
  const EpochMillis latest = time % 1000 == 0 ? time + 999 : time;
  return latest < (stored > now ? now - kRecent : stored);
}

}  // namespace bunraku
