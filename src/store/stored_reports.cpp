// The part of Store that keeps reports.

#include <fmt/core.h>

#include "store/documents.h"
#include "store/rows.h"
#include "store/store.h"
#include "store/stored_reports.h"
#include "support/digest.h"
#include "support/text.h"

namespace bunraku {
namespace {

// Columns that have the names of their fields.
constexpr std::string_view kReportFields =
    "hash,receive_time,producer_timestamp,start_time,end_time,environment,status,noop,noop_pending,corrective_change,"
    "puppet_version,report_format,configuration_version,transaction_uuid,catalog_uuid,code_id,job_id,"
    "cached_catalog_status,producer,metrics,logs";
constexpr std::string_view kEventFields =
    "status,timestamp,resource_type,resource_title,property,name,corrective_change,containing_class,containment_path,"
    "file,line,old_value,new_value,message";

bool is_json_field(std::string_view name) { return name == "metrics" || name == "logs" || name == "containment_path"; }

Database::Row fields_as_row(Database::Row row, std::string_view names, const Hash& fields) {
  for (const std::string_view name : split(names, ",")) {
    row.push_back(is_json_field(name) ? json_column(fields.get(name)) : fields.get(name));
  }
  return row;
}

Hash row_as_fields(const Database::Row& row, std::string_view names) {
  Hash fields;
  for (const std::string_view name : split(names, ",")) {
    const Value& column = row[fields.size()];
    fields.set(name, is_json_field(name) ? column_json(column) : column);
  }
  return fields;
}

/// The same for a report that is sent twice, whenever and through whichever server.
std::string report_hash(Hash report) {
  report.erase("producer");
  report.erase("producer_timestamp");
  return hex_digest(Digest::Algorithm::Sha1, storable_json(Value::hash(std::move(report))));
}

/// The innermost step of the path that is a class: the others are references.
Value containing_class(const Value& path) {
  Value innermost;
  for (const Value& step : path.as_array()) {
    if (step != "" && !contains(step.as_string(), "[")) innermost = step;
  }
  return innermost;
}

std::vector<Database::Row> event_rows(const Value& report_id, const Value& resources) {
  std::vector<Database::Row> rows;
  const auto add = [&](const Hash& fields) {
    rows.push_back(fields_as_row({report_id, Value::integer(static_cast<int64_t>(rows.size()))}, kEventFields, fields));
  };
  for (const Value& resource : resources.as_array()) {
    Hash fields = resource.as_hash();
    fields.set("containing_class", containing_class(fields.get("containment_path")));
    const Value events = fields.get("events");
    if (events.as_array().empty()) add(fields.set("status", Value::string("skipped")));
    for (const Value& event : events.as_array()) {
      for (const auto& [name, value] : event.as_hash()) fields.set(name, value);
      add(fields);
    }
  }
  return rows;
}

/// Times after the present come from a clock that was ahead, the agent's or ours, and do not count.
void note_latest_report(Database& database, const Value& node_id, const Value& report_id) {
  database.execute(
      "UPDATE nodes SET latest_report_id = r.id, report_environment = r.environment, "
      "report_timestamp = CASE WHEN r.end_time < r.receive_time THEN r.end_time ELSE r.receive_time END, "
      "latest_report_hash = r.hash, latest_report_status = r.status, latest_report_noop = r.noop, "
      "latest_report_noop_pending = r.noop_pending, latest_report_corrective_change = r.corrective_change, "
      "latest_report_job_id = r.job_id, cached_catalog_status = r.cached_catalog_status "
      "FROM reports r WHERE nodes.id = $1 AND r.id = $2 AND NOT EXISTS (SELECT 1 FROM reports later WHERE "
      "later.node_id = $1 AND later.producer_timestamp > r.producer_timestamp "
      "AND later.producer_timestamp <= $3)",
      {node_id, report_id, time_column(epoch_millis())});
}

/// `row` has kReportFields, and last the report's id.
Value report_in_row(Database& database, const Database::Row& row, const Value& node) {
  Array events;
  database.each_row(
      fmt::format("SELECT {} FROM events WHERE report_id = $1 ORDER BY position", kEventFields), {row.back()},
      [&](const Database::Row& event) { events.push_back(Value::hash(row_as_fields(event, kEventFields))); });
  Hash report = row_as_fields(row, kReportFields);
  report.set("certname", node).set("resource_events", Value::array(std::move(events)));
  return Value::hash(std::move(report));
}

}  // namespace

Value report_with_hash(Database& database, std::string_view hash) {
  const std::string sql = fmt::format(
      "SELECT {}, (SELECT certname FROM nodes n WHERE n.id = node_id), id FROM reports WHERE hash = $1", kReportFields);
  Value report;
  database.read([&] {
    const auto row = database.first_row(sql, {Value::string(hash)});
    report = row ? report_in_row(database, *row, row->at(row->size() - 2)) : Value();
  });
  return report;
}

void Store::put_report(const Value& report, EpochMillis time, Sender sender) {
  Hash fields = report_document(report, time, producer_).as_hash();
  fields.set("hash", Value::string(report_hash(fields)));
  fields.set("receive_time", time_column(epoch_millis()));
  put_report_document(fields, sender);
}

bool Store::put_report_document(const Hash& fields, Sender sender) {
  const EpochMillis time = column_time(fields.get("producer_timestamp"));
  bool is_new = false;
  write_node(fields.get("certname").string_or(), time, sender, [&](Database& db, const NodeRow& node) {
    const Database::Row columns = fields_as_row({node.id}, kReportFields, fields);
    const auto added = db.first_row(
        fmt::format("INSERT INTO reports (node_id,{}) VALUES ({}) ON CONFLICT (hash) DO NOTHING RETURNING id",
                    kReportFields, placeholders(1, columns.size())),
        columns);
    is_new = added.has_value();
    if (!added) return;
    db.insert(fmt::format("INSERT INTO events (report_id,position,{})", kEventFields),
              event_rows(added->front(), fields.get("resources")));
    note_latest_report(db, node.id, added->front());
    note_names(db, fields.get("environment").string_or(), fields.get("producer").string_or());
  });
  return is_new;
}

std::vector<Value> Store::find_reports(std::string_view node, int64_t limit) {
  // After the latest they are in the order of arrival. Ids will not do, since history may be imported at any time.
  const std::string reports_sql = fmt::format(
      "SELECT {},id FROM reports JOIN (SELECT r.id, r.id = n.latest_report_id AS latest, "
      "CASE WHEN receive_time <= $3 THEN receive_time ELSE '' END AS arrival FROM nodes n "
      "JOIN reports r ON r.node_id = n.id WHERE certname = $1 ORDER BY latest DESC, arrival DESC, r.id DESC LIMIT $2) "
      "chosen USING (id) ORDER BY latest DESC, arrival DESC, id DESC",
      kReportFields);
  Database& db = database();
  std::vector<Value> reports;
  db.read([&] {
    reports.clear();
    const Array parameters{Value::string(node), Value::integer(limit), time_column(epoch_millis())};
    for (const Database::Row& row : db.rows(reports_sql, parameters))
      reports.push_back(report_in_row(db, row, Value::string(node)));
  });
  return reports;
}

}  // namespace bunraku
