#include "store/documents.h"

#include <sys/stat.h>

#include <algorithm>
#include <cmath>

#include "catalog/schema.h"
#include "catalog/wire.h"
#include "store/rows.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/sensitive.h"
#include "value/time.h"

namespace bunraku {
namespace {

constexpr std::string_view kRedactedValue = "Sensitive [value redacted]";

bool is_sensitive_form(const Value& data) { return data.is_hash() && data.get("__ptype") == "Sensitive"; }

Value redacted_scalar(const Value& value) {
  if (is_byte_string(value)) return Value::string(base64_encode(value.as_string()));
  if (value.is_string()) {
    return utf8::find_invalid(value.as_string()) ? Value::string(storable_text(value.as_string())) : value;
  }
  const bool plain = value.is_undef() || value.is_boolean() || (value.is_number() && std::isfinite(value.as_number()));
  if (plain) return value;
  if (value.is(Kind::Regexp)) return Value::string(display(value));
  return Value::string(storable_text(ruby_to_s(references_as_text(value))));
}

Value sorted_as_strings(const Value& list) {
  Array items = list.as_array();
  std::ranges::stable_sort(items, {}, [](const Value& item) { return ruby_to_s(item); });
  return Value::array(std::move(items));
}

Error malformed_report(std::string_view what) {
  return {errors::kReportMalformed, "this is not a valid report: {}", what};
}

/// Reads one object of a report, and builds its counterpart. Agents are not all ours, so every field's type is checked.
class ReportPart {
 public:
  ReportPart(const Value& given, std::string_view what) : given_(given) {
    if (!given.is_hash()) throw malformed_report(fmt::format("{} is not an object", what));
  }

  Value get(std::string_view key) const { return given_.get(key); }
  std::string text(std::string_view key) const { return ruby_to_s(redacted_data(get(key))); }

  /// The members of a list or of an object; none if the key is absent.
  Array members(std::string_view key) const {
    const Value value = get(key);
    if (value.is_container() || value.is_undef()) return report_members(given_, key);
    throw malformed_report(fmt::format("'{}' is neither a list nor an object", key));
  }

  /// Its `time`, or else `fallback`.
  EpochMillis time(EpochMillis fallback) const {
    Value value = get("time");
    if (value.is_undef()) return fallback;
    if (const auto* stamp = value.get_if<Timestamp>())
      return static_cast<EpochMillis>(stamp->nanoseconds() / 1'000'000);
    if (value.is_hash()) value = value.get("__pvalue");
    const std::optional<EpochMillis> parsed = parse_iso_time(value.string_or());
    if (!parsed) throw malformed_report("a 'time' is not in ISO 8601's form");
    return *parsed;
  }

  ReportPart& put(std::string_view key, Value value) {
    made_.set(key, std::move(value));
    return *this;
  }
  ReportPart& put_string(std::string_view key, std::string_view from) { return put(key, Value::string(text(from))); }
  ReportPart& copy_strings(std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) put(key, get(key).is_undef() ? Value() : Value::string(text(key)));
    return *this;
  }
  /// A value of another kind becomes null.
  ReportPart& copy(Kind kind, std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) put(key, get(key).is(kind) ? get(key) : Value());
    return *this;
  }
  ReportPart& copy_list(std::string_view key) {
    const auto as_string = [](const Value& item) { return Value::string(ruby_to_s(redacted_data(item))); };
    return put(key, array_from(members(key), as_string));
  }
  Value done() { return Value::hash(std::move(made_)); }

 private:
  Value given_;
  Hash made_;
};

Value log_documents(const ReportPart& report, EpochMillis start) {
  Array lines;
  for (const Value& given : report.members("logs")) {
    ReportPart line(given, "a log line");
    line.copy_strings({"file"})
        .copy(Kind::Integer, {"line"})
        .copy_strings({"level", "message", "source"})
        .copy_list("tags");
    lines.push_back(line.put("time", time_column(line.time(start))).done());
  }
  return Value::array(std::move(lines));
}

Array metric_documents(const ReportPart& report) {
  Array metrics;
  for (const Value& given : report.members("metrics")) {
    const ReportPart group(given, "a group of metrics");
    for (const Value& metric : group.members("values")) {
      if (!metric.is_array() || metric.as_array().empty() || !metric.as_array().back().is_number()) {
        throw malformed_report("a metric is not a name, a label and a number");
      }
      Hash made{{"category", Value::string(group.text("name"))},
                {"name", Value::string(ruby_to_s(redacted_data(metric.as_array().front())))}};
      metrics.push_back(Value::hash(std::move(made.set("value", metric.as_array().back()))));
    }
  }
  return metrics;
}

EpochMillis run_milliseconds(const Array& metrics) {
  constexpr double kLongestRunSeconds = 1e9;
  for (const Value& metric : metrics) {
    if (metric.get("category") != "time" || metric.get("name") != "total") continue;
    const double seconds = metric.get("value").as_number();
    if (seconds >= 0 && seconds < kLongestRunSeconds) return static_cast<EpochMillis>(seconds * 1000);
  }
  return 0;
}

Value event_document(const Value& given, EpochMillis start) {
  ReportPart event(given, "an event");
  event.put_string("status", "status")
      .put("timestamp", time_column(event.time(start)))
      .copy_strings({"name", "property"});
  event.put_string("new_value", "desired_value").put_string("old_value", "previous_value");
  return event.copy(Kind::Boolean, {"corrective_change"}).copy_strings({"message"}).done();
}

Value resource_documents(const ReportPart& report, EpochMillis start) {
  Array resources;
  for (const Value& given : report.members("resource_statuses")) {
    ReportPart status(given, "a resource's status");
    Array events;
    for (const Value& event : status.members("events")) events.push_back(event_document(event, start));
    const bool skipped = status.get("skipped").truthy();
    if (events.empty() && !skipped) continue;
    status.put("skipped", Value::boolean(skipped)).put("timestamp", time_column(status.time(start)));
    status.put_string("resource_type", "resource_type").put_string("resource_title", "title");
    status.copy_strings({"file"}).copy(Kind::Integer, {"line"}).copy_list("containment_path");
    status.copy(Kind::Boolean, {"corrective_change"});
    resources.push_back(status.put("events", Value::array(std::move(events))).done());
  }
  return Value::array(std::move(resources));
}

}  // namespace

Value redacted_data(const Value& value) {
  if (value.is(Kind::Sensitive) || is_sensitive_form(value)) return Value::string(kRedactedValue);
  if (!value.is_container()) return redacted_scalar(value);
  check_stack();
  if (value.is_array()) return array_from(value.as_array(), redacted_data);
  Hash entries;
  entries.reserve(value.as_hash().size());
  for (const auto& [key, item] : value.as_hash()) {
    const Value name = redacted_data(key);
    entries.set(name.is_string() ? name : Value::string(ruby_to_s(name)), redacted_data(item));
  }
  return Value::hash(std::move(entries));
}

Hash redacted_facts(const Value& facts) {
  const Value data = redacted_data(facts);
  if (!data.is_hash()) throw Error("facts-not-a-hash", "facts must be a hash, not {}", a_type_label(facts));
  return data.as_hash();
}

std::string facts_hash(std::string_view node, std::string_view environment, Hash facts, Array packages) {
  Hash whole{{"certname", Value::string(node)}, {"environment", Value::string_or_undef(environment)}};
  whole.set("values", Value::hash(std::move(facts)));
  if (!packages.empty()) whole.set("package_inventory", Value::array(std::move(packages)));
  return hex_digest(Digest::Algorithm::Sha1, storable_json(Value::hash(std::move(whole))));
}

bool holds_sensitive_data(const Value& data) { return any_nested(data, is_sensitive_form); }

Value stored_parameters(const CatalogResource& resource) {
  Hash parameters;
  parameters.reserve(resource.parameters.size());
  for (const auto& [name, value] : resource.parameters) {
    if (value.is(Kind::Sensitive)) continue;
    const Value data = redacted_data(value);
    const bool unordered =
        is_relationship_parameter(name) || name == "alias" || name == "audit" || name == "check" || name == "tag";
    parameters.set(name, unordered && data.is_array() ? sorted_as_strings(data) : data);
  }
  return Value::hash(std::move(parameters));
}

Array report_members(const Value& parent, std::string_view field) {
  const Value members = parent.get(field);
  return members.is_hash() ? members.as_hash().values() : members.array_or_empty();
}

Value report_document(const Value& report, EpochMillis time, std::string_view producer) {
  ReportPart whole(report, "it");
  if (!whole.get("host").is_string() || whole.get("host") == "") throw malformed_report("it has no 'host'");
  const EpochMillis start = whole.time(time);
  Array metrics = metric_documents(whole);
  whole.put_string("certname", "host").put_string("configuration_version", "configuration_version");
  whole.copy_strings({"job_id", "puppet_version", "environment", "transaction_uuid", "status", "catalog_uuid",
                      "code_id", "cached_catalog_status"});
  whole.copy(Kind::Integer, {"report_format"}).copy(Kind::Boolean, {"noop", "noop_pending", "corrective_change"});
  whole.put("producer_timestamp", time_column(time)).put("producer", Value::string_or_undef(producer));
  whole.put("start_time", time_column(start)).put("end_time", time_column(start + run_milliseconds(metrics)));
  whole.put("logs", log_documents(whole, start)).put("metrics", Value::array(std::move(metrics)));
  Value document = whole.put("resources", resource_documents(whole, start)).done();
  if (const std::string_view label = overlong_report_label(document); !label.empty())
    throw malformed_report(fmt::format("its '{}' is over {} bytes long", label, kLongestReportLabel));
  return document;
}

std::string_view overlong_report_label(const Value& document) {
  for (const std::string_view label : kReportLabels) {
    if (storable_text(document.get(label).string_or()).size() > kLongestReportLabel) return label;
  }
  return "";
}

EpochMillis modification_time(const std::string& path) {
  struct stat status{};
  const bool regular = stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  return regular ? epoch_millis(status.st_mtim) : epoch_millis();
}

}  // namespace bunraku
