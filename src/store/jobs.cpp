#include "store/jobs.h"

#include "catalog/catalog.h"
#include "store/rows.h"
#include "store/store.h"
#include "support/error.h"
#include "value/json.h"
#include "value/rich_data.h"

namespace bunraku {
namespace {

constexpr std::string_view kJobIdPrefix = "bunraku-";

}  // namespace

void Store::note_server(std::string_view certname) {
  database().change("INSERT INTO servers (name) VALUES ($1) ON CONFLICT DO NOTHING", {Value::string(certname)});
}

bool Store::has_server() { return database().first_row("SELECT name FROM servers LIMIT 1").has_value(); }

Extras Store::job_extras(std::string_view certname, std::string_view job_id) {
  if (!job_id.starts_with(kJobIdPrefix)) return {};
  const std::vector<Database::Row> rows =
      database().change("UPDATE jobs SET used = 1 WHERE id = $1 AND certname = $2 AND expires > $3 RETURNING extras",
                        {Value::string(job_id), Value::string(certname), Value::integer(epoch_millis())});
  if (rows.empty()) {
    throw Error("job-unknown", "this server's store has no job {} for {}", job_id, certname)
        .note("a rollout that gives agents classes or data must use the same store as their server");
  }
  const Value extras = from_rich_data(column_json(rows[0][0]));
  return {extras.as_array().at(0).as_hash(), extras.as_array().at(1).as_hash()};
}

std::string Store::open_job(std::string_view certname, const Extras& extras, EpochMillis expires, bool noop) {
  std::string id = std::string(kJobIdPrefix) + new_uuid();
  if (noop) id.append("-").append(kNoopJob);
  // Rich data keeps keys that are not strings.
  const std::string text = to_json(to_rich_data(Value::array({Value::hash(extras.classes), Value::hash(extras.data)})));
  Database& db = database();
  db.write([&] {
    // A rollout that was killed leaves its jobs behind.
    db.execute("DELETE FROM jobs WHERE expires <= $1", {Value::integer(epoch_millis())});
    db.execute(
        "INSERT INTO jobs (id, certname, extras, expires, used) VALUES ($1, $2, $3, $4, 0) ON CONFLICT DO NOTHING",
        {Value::string(id), Value::string(certname), Value::string(text), Value::integer(expires)});
  });
  return id;
}

bool Store::close_job(std::string_view job_id) {
  Database& db = database();
  bool used = false;
  db.write([&] {
    const auto row = db.first_row("DELETE FROM jobs WHERE id = $1 RETURNING used", {Value::string(job_id)});
    used = used || (row && row->front().as_integer() != 0);
  });
  return used;
}

}  // namespace bunraku
