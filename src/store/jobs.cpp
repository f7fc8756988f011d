#include "store/jobs.h"

#include "catalog/catalog.h"
#include "store/store.h"
#include "support/error.h"
#include "value/json.h"
#include "value/rich_data.h"

namespace bunraku {
namespace {

constexpr std::string_view kJobIdPrefix = "bunraku-";

}  // namespace

void note_server(Store& store, std::string_view certname) {
  Database& database = store.database();
  database.write([&] {
    database.execute("INSERT INTO servers (name) VALUES ($1) ON CONFLICT DO NOTHING", {Value::string(certname)});
  });
}

bool has_server(Store& store) { return store.database().first_row("SELECT name FROM servers LIMIT 1").has_value(); }

Extras job_extras(Store& store, std::string_view certname, std::string_view job_id) {
  if (!job_id.starts_with(kJobIdPrefix)) return {};
  Database& database = store.database();
  std::optional<Database::Row> row;
  database.write([&] {
    row =
        database.first_row("UPDATE jobs SET used = 1 WHERE id = $1 AND certname = $2 AND expires > $3 RETURNING extras",
                           {Value::string(job_id), Value::string(certname), Value::integer(epoch_millis())});
  });
  if (!row) {
    throw Error("job-unknown", "this server's store has no job {} for {}", job_id, certname)
        .note("a rollout that gives agents classes or data must use the same store as their server");
  }
  const Value extras = from_rich_data(parse_json(row->front().as_string(), "a job", {.max_nesting = 1000}));
  return {extras.as_array().at(0).as_hash(), extras.as_array().at(1).as_hash()};
}

std::string open_job(Store& store, std::string_view certname, const Extras& extras, EpochMillis expires, bool noop) {
  std::string id = std::string(kJobIdPrefix) + new_uuid();
  if (noop) id.append("-").append(kNoopJob);
  // Rich data keeps keys that are not strings.
  const std::string text = to_json(to_rich_data(Value::array({Value::hash(extras.classes), Value::hash(extras.data)})));
  Database& database = store.database();
  database.write([&] {
    // A rollout that was killed leaves its jobs behind.
    database.execute("DELETE FROM jobs WHERE expires <= $1", {Value::integer(epoch_millis())});
    database.execute(
        "INSERT INTO jobs (id, certname, extras, expires, used) VALUES ($1, $2, $3, $4, 0) ON CONFLICT DO NOTHING",
        {Value::string(id), Value::string(certname), Value::string(text), Value::integer(expires)});
  });
  return id;
}

bool close_job(Store& store, std::string_view job_id) {
  Database& database = store.database();
  bool used = false;
  database.write([&] {
    const auto row = database.first_row("DELETE FROM jobs WHERE id = $1 RETURNING used", {Value::string(job_id)});
    used = used || (row && row->front().as_integer() != 0);
  });
  return used;
}

}  // namespace bunraku
