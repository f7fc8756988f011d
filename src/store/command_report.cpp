// Reads "store report", into the form that `report_document` gives.

#include "store/command_fields.h"
#include "store/documents.h"
#include "store/rows.h"
#include "support/digest.h"
#include "value/display.h"

namespace bunraku {
namespace {

Hash nullable_fields(const CommandFields& from, Kind kind, std::initializer_list<std::string_view> keys,
                     Hash made = {}) {
  for (const std::string_view key : keys) made.set(key, from.nullable(key, kind));
  return made;
}

Value sent_list(const CommandFields& parent, std::string_view key, Hash (*read)(const CommandFields&)) {
  Array items;
  parent.each(key, [&](const CommandFields& item) { items.push_back(Value::hash(read(item))); });
  return Value::array(std::move(items));
}

Hash sent_metric(const CommandFields& metric) {
  if (!metric.any("value").is_number()) throw metric.invalid("value", "must be a number");
  return {{"category", metric.required("category", Kind::String)},
          {"name", metric.required("name", Kind::String)},
          {"value", metric.any("value")}};
}

Hash sent_log_line(const CommandFields& line) {
  return nullable_fields(line, Kind::String, {"file", "level", "message", "source"},
                         {{"line", line.nullable("line", Kind::Integer)},
                          {"tags", line.strings("tags")},
                          {"time", time_column(line.time("time"))}});
}

/// Today's terminus sends text. Older ones sent the value itself, of which this makes the same text.
Value event_value_as_text(const Value& value) {
  return value.is_undef() ? value : Value::string(ruby_to_s(redacted_data(value)));
}

Hash sent_event(const CommandFields& event) {
  event.name("status");
  return nullable_fields(event, Kind::String, {"name", "property", "message"},
                         {{"status", event.required("status", Kind::String)},
                          {"timestamp", time_column(event.time("timestamp"))},
                          {"old_value", event_value_as_text(event.any("old_value"))},
                          {"new_value", event_value_as_text(event.any("new_value"))},
                          {"corrective_change", event.nullable("corrective_change", Kind::Boolean)}});
}

Hash resource_with_events(const CommandFields& resource, const Value& events) {
  return {{"resource_type", resource.required("resource_type", Kind::String)},
          {"resource_title", resource.required("resource_title", Kind::String)},
          {"timestamp", time_column(resource.time("timestamp"))},
          {"file", resource.nullable("file", Kind::String)},
          {"line", resource.nullable("line", Kind::Integer)},
          {"containment_path", resource.strings("containment_path")},
          {"corrective_change", resource.nullable("corrective_change", Kind::Boolean)},
          {"events", events}};
}

/// A resource without events stands for one that was skipped, so those that were in order are left out.
Value sent_resources(const CommandFields& report, int64_t version) {
  Array resources;
  const std::string_view key = version < 6 ? "resource_events" : "resources";
  report.required(key, Kind::Array);
  report.each(key, [&](const CommandFields& item) {
    const bool skipped = item.nullable("skipped", Kind::Boolean).truthy();
    const Value events =
        version < 6 ? Value::array({Value::hash(sent_event(item))}) : sent_list(item, "events", sent_event);
    Hash resource = resource_with_events(item, skipped ? Value::array() : events);
    if (skipped || !events.as_array().empty()) resources.push_back(Value::hash(std::move(resource)));
  });
  return Value::array(std::move(resources));
}

/// As in PuppetDB. So a report keeps its address, and one that comes both by command and in an archive is kept once.
Value puppetdb_report_hash(const Hash& report) {
  Hash identity;
  for (const std::string_view key : {"certname", "puppet_version", "report_format", "configuration_version",
                                     "start_time", "end_time", "producer_timestamp", "transaction_uuid"}) {
    identity.set(key, report.get(key));
  }
  return Value::string(hex_digest(Digest::Algorithm::Sha1, storable_json(Value::hash(std::move(identity)))));
}

}  // namespace

StoreCommand::Body read_report_command(const CommandFields& payload, int64_t version) {
  if (const Value type = payload.nullable("type", Kind::String); type == "plan") {
    throw Error(kCommandUnsupported, "bunraku does not keep reports of the type 'plan'");
  } else if (!type.is_undef() && type != "agent") {
    throw payload.invalid("type", "must be agent");
  }
  Hash fields =
      nullable_fields(payload, Kind::Boolean, {"noop", "noop_pending", "corrective_change"},
                      nullable_fields(payload, Kind::String,
                                      {"certname", "puppet_version", "configuration_version", "job_id",
                                       "transaction_uuid", "catalog_uuid", "code_id", "cached_catalog_status"}));
  if (version < 7) fields.set("catalog_uuid", fields.get("transaction_uuid"));
  for (const std::string_view key : {"environment", "producer", "status"}) fields.set(key, payload.name(key));
  for (const std::string_view key : {"start_time", "end_time", "producer_timestamp"})
    fields.set(key, time_column(payload.time(key)));
  if (const std::string_view label = overlong_report_label(Value::hash(fields)); !label.empty())
    throw payload.invalid(label, fmt::format("is over {} bytes long", kLongestReportLabel));
  fields.set("report_format", payload.nullable("report_format", Kind::Integer));
  fields.set("metrics", sent_list(payload, "metrics", sent_metric));
  fields.set("logs", sent_list(payload, "logs", sent_log_line));
  fields.set("resources", sent_resources(payload, version));
  fields.set("hash", puppetdb_report_hash(fields));
  return ReportCommand{std::move(fields)};
}

}  // namespace bunraku
