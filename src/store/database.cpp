#include "store/database.h"

#include <algorithm>
#include <cmath>

#include "store/rows.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/scoped_value.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku {
namespace {

bool is_storable(std::string_view text) {
  return text.find('\0') == std::string_view::npos && !utf8::find_invalid(text);
}

/// PostgreSQL keeps the places after the point and no exponent, so it would give 1.0e+15 back as an integer.
void append_with_fraction(std::string& out, const Value& number) {
  const std::string text = to_json(number);
  const size_t mark = text.find("e+");
  if (mark == std::string::npos) {
    out += text;
    return;
  }
  const size_t point = text.find('.');
  const size_t exponent = std::stoul(text.substr(mark + 2));
  std::string digits = text.substr(point + 1, mark - point - 1);
  digits.resize(std::max(digits.size(), exponent + 1), '0');
  out.append(text, 0, point).append(digits.insert(exponent, "."));
}

void append_storable_json(std::string& out, const Value& data);

void append_sorted_entries(std::string& out, const Hash& hash) {
  std::vector<std::pair<Value, const Value*>> entries;
  entries.reserve(hash.size());
  for (const auto& [key, value] : hash)
    entries.emplace_back(key.is_string() ? key : Value::string(ruby_to_s(key)), &value);
  std::ranges::sort(entries, {}, [](const auto& entry) { return entry.first.as_string(); });
  out += '{';
  for (const auto& [key, value] : entries) {
    if (out.back() != '{') out += ',';
    append_storable_json(out, key);
    out += ':';
    append_storable_json(out, *value);
  }
  out += '}';
}

void append_storable_json(std::string& out, const Value& data) {
  check_stack();
  if (data.is_hash()) {
    append_sorted_entries(out, data.as_hash());
  } else if (data.is_array()) {
    out += '[';
    for (const Value& item : data.as_array()) {
      if (out.back() != '[') out += ',';
      append_storable_json(out, item);
    }
    out += ']';
  } else if (data.is_string() && !is_storable(data.as_string())) {
    append_json(out, Value::string(storable_text(data.as_string())));
  } else if (data.is_float() && !std::isfinite(data.as_number())) {
    append_json(out, Value::string(ruby_to_s(data)));
  } else if (data.is_float()) {
    append_with_fraction(out, data);
  } else {
    append_json(out, data);
  }
}

}  // namespace

void Database::execute(std::string_view sql, const Array& parameters) {
  each_row(sql, parameters, [](const Row&) {});
}

std::vector<Database::Row> Database::rows(std::string_view sql, const Array& parameters) {
  std::vector<Row> all;
  each_row(sql, parameters, [&](const Row& row) { all.push_back(row); });
  return all;
}

std::optional<Database::Row> Database::first_row(std::string_view sql, const Array& parameters) {
  std::optional<Row> first;
  each_row(sql, parameters, [&](const Row& row) {
    if (!first) first = row;
  });
  return first;
}

std::vector<Database::Row> Database::change(std::string_view sql, const Array& parameters) {
  std::vector<Row> returned;
  write([&] { returned = rows(sql, parameters); });
  return returned;
}

void Database::insert(std::string_view head, const std::vector<Row>& values, std::string_view tail) {
  // PostgreSQL pays for each round trip. SQLite pays for each new statement, and so takes a row at a time.
  const size_t rows_at_once = is_sqlite(*this) ? 1 : 100;
  for (size_t start = 0; start < values.size(); start += rows_at_once) {
    std::vector<std::string> tuples;
    Array parameters;
    for (size_t i = start; i < std::min(values.size(), start + rows_at_once); ++i) {
      tuples.push_back(placeholders(parameters.size() + 1, values[i].size()));
      parameters.insert(parameters.end(), values[i].begin(), values[i].end());
    }
    execute(fmt::format("{} VALUES ({}) {}", head, join(tuples, "), ("), tail), parameters);
  }
}

void Database::within(double seconds, FunctionRef<void()> work) {
  const ScopedValue limit(time_limit_, seconds);
  const ScopedValue deadline(deadline_, monotonic_seconds() + seconds);
  work();
}

std::optional<double> Database::seconds_left() const {
  return time_limit_ > 0 ? std::optional(deadline_ - monotonic_seconds()) : std::nullopt;
}

Error Database::out_of_time() const {
  return Error(kQueryTimeout, "the query was stopped at its time limit of {} seconds", time_limit_)
      .note("ask for fewer rows, or for one page at a time with 'limit' and 'offset'");
}

double Database::lock_timeout() const {
  constexpr double kUsualWait = 60;
  constexpr double kShortWait = 0.02;
  if (!wait_limit_) return kUsualWait;
  return monotonic_seconds() < short_waits_until_ ? kShortWait : *wait_limit_;
}

void Database::note_lock_timeout() {
  constexpr double kRememberedSeconds = 30;
  short_waits_until_ = monotonic_seconds() + kRememberedSeconds;
}

bool is_store_outage(const Error& error) {
  return error.name() == errors::kStoreUnavailable || error.name() == errors::kStoreBusy;
}

bool is_postgresql_url(std::string_view location) {
  return location.starts_with("postgresql://") || location.starts_with("postgres://");
}

std::unique_ptr<Database> open_database(const std::string& location, StoreAccess access) {
  if (is_postgresql_url(location)) return open_postgresql(location, access);
  // The rest of a URL may hold a password.
  if (const size_t scheme_end = location.find("://"); scheme_end != std::string::npos) {
    throw Error("store-unsupported", "a store is a file or a postgresql:// URL, not a {}:// URL",
                location.substr(0, scheme_end));
  }
  if (location.empty())
    throw Error("store-unsupported", "a store is a file or a postgresql:// URL, and cannot be empty");
  return open_sqlite(location, access);
}

std::string storable_text(std::string_view text) {
  return is_storable(text) ? std::string(text) : replace_all(utf8::scrub(text), {"\0", 1}, "\uFFFD");
}

std::string storable_json(const Value& data) {
  std::string json;
  append_storable_json(json, data);
  return json;
}

}  // namespace bunraku
