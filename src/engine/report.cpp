#include "engine/report.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "engine/resource.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku::engine {
namespace {

constexpr int kReportFormat = 12;
constexpr std::array<std::string_view, 4> kEventStatusNames{"success", "failure", "noop", "audit"};

/// Builds a hash whose keys are literals. Each key's string is made once, since a report repeats them for every
/// resource.
class Fields {
 public:
  explicit Fields(size_t expected = 0) { hash_.reserve(expected); }

  Fields& add(const char* key, Value value) {
    static std::unordered_map<const char*, Value> keys;
    Value& name = keys[key];
    if (name.is_undef()) name = Value::string(key);
    hash_.set(name, std::move(value));
    return *this;
  }
  Fields& string(const char* key, std::string_view text) { return add(key, Value::string(text)); }
  Fields& optional(const char* key, std::string_view text) { return add(key, Value::string_or_undef(text)); }
  Fields& flag(const char* key, bool flag) { return add(key, Value::boolean(flag)); }
  Fields& number(const char* key, int64_t number) { return add(key, Value::integer(number)); }
  Fields& location(Location location) {
    optional("file", location.known() ? location.path() : "");
    return add("line", location.known() ? Value::integer(location.line()) : Value());
  }
  Value done() { return Value::hash(std::move(hash_)); }

 private:
  Hash hash_;
};

/// Whatever YAML and JSON lack becomes a string.
Value plain_data(const Value& value) {
  check_stack();
  if (value.is_array()) return array_from(value.as_array(), plain_data);
  if (value.is_hash()) {
    Hash entries;
    for (const auto& [key, item] : value.as_hash()) entries.set(ruby_to_s(key), plain_data(item));
    return Value::hash(std::move(entries));
  }
  return value.is_rich() || value.is_default() ? Value::string(ruby_to_s(value)) : value;
}

Value event_data(const Event& event) {
  return Fields()
      .flag("audited", event.audited)
      .optional("property", event.property)
      .add("previous_value", plain_data(event.previous))
      .add("desired_value", plain_data(event.desired))
      .add("historical_value", plain_data(event.historical))
      .string("message", event.message)
      .string("name", event.name)
      .string("status", kEventStatusNames.at(static_cast<size_t>(event.status)))
      .string("time", report_time(event.time))
      .add("redacted", event.redacted || event.property.empty() ? Value::boolean(event.redacted) : Value())
      .flag("corrective_change", event.corrective)
      .done();
}

Value status_data(const ResourceStatus& status) {
  constexpr size_t kFieldCount = 19;
  return Fields(kFieldCount)
      .string("title", status.title)
      .location(status.location)
      .string("resource", status.reference)
      .string("resource_type", status.type)
      .optional("provider_used", status.provider)
      .add("containment_path", Value::strings(status.containment_path))
      .add("evaluation_time", status.seconds ? Value::floating(*status.seconds) : Value())
      .add("tags", symbol_names(status.tags))
      .string("time", report_time(status.time))
      .flag("failed", status.failed)
      .flag("failed_to_restart", status.failed_to_restart)
      .flag("changed", status.change_count > 0)
      .flag("out_of_sync", status.out_of_sync_count > 0)
      .flag("skipped", status.skipped)
      .number("change_count", status.change_count)
      .number("out_of_sync_count", status.out_of_sync_count)
      .add("events", array_from(status.events, event_data))
      .flag("corrective_change", status.corrective())
      .done();
}

std::string metric_label(std::string_view name) { return replace_all(capitalize_segments(name), "_", " "); }

Value counts_data(const Report::Counts& counts) {
  Hash data;
  for (const auto& [name, count] : counts) data.set(name, Value::integer(count));
  return Value::hash(std::move(data));
}

/// The numbers of each group of metrics, by name.
Hash metric_groups(const Report& report) {
  std::map<std::string, double> seconds;
  for (const ResourceStatus& status : report.statuses) {
    if (status.seconds) seconds[ascii_lower(status.type)] += *status.seconds;
  }
  for (const auto& [stage, spent] : report.times) seconds[stage] = spent;
  Hash times;
  for (const auto& [name, spent] : seconds) times.set(name, Value::floating(spent));
  return {{"resources", counts_data(report.resource_counts())},
          {"time", Value::hash(std::move(times))},
          {"changes", counts_data({{"total", report.change_count()}})},
          {"events", counts_data(report.event_counts())}};
}

Value metrics_data(const Report& report) {
  Hash metrics;
  for (const auto& [group, numbers] : metric_groups(report)) {
    Array values;
    for (const auto& [name, number] : numbers.as_hash()) {
      values.push_back(Value::array({name, Value::string(metric_label(name.as_string())), number}));
    }
    Fields metric;
    metric.add("name", group).string("label", metric_label(group.as_string()));
    metrics.set(group, metric.add("values", Value::array(std::move(values))).done());
  }
  return Value::hash(std::move(metrics));
}

}  // namespace

ResourceStatus::ResourceStatus(const Resource& resource)
    : type(resource.declaration().type),
      title(resource.title()),
      reference(resource.reference()),
      location(resource.location()),
      containment_path(resource.containment_path()),
      tags(resource.tags()) {}

void ResourceStatus::add(Event event) {
  if (event.status == Event::Status::Failure) failed = true;
  if (event.status == Event::Status::Success) ++change_count;
  if (event.status != Event::Status::Audit) ++out_of_sync_count;
  events.push_back(std::move(event));
}

void ResourceStatus::fail(std::string message) {
  add({.name = "resource_error", .status = Event::Status::Failure, .message = std::move(message)});
}

bool ResourceStatus::corrective() const { return std::ranges::any_of(events, &Event::corrective); }

Value Report::LogLine::to_data() const {
  std::vector<std::string> tags{std::string(log::level_name(entry.level))};
  tags.insert(tags.end(), entry.tags.begin(), entry.tags.end());
  return Fields()
      .string("level", log::level_name(entry.level))
      .string("message", entry.message)
      .string("source", entry.source.empty() ? "Puppet" : entry.source)
      .add("tags", Value::strings(tags))
      .string("time", report_time(time))
      .location(entry.location)
      .done();
}

Report::Counts Report::resource_counts() const {
  const auto count = [&](auto test) -> int64_t { return std::ranges::count_if(statuses, test); };
  return {{"changed", count(&ResourceStatus::change_count)},
          {"corrective_change", count(&ResourceStatus::corrective)},
          {"failed", count(&ResourceStatus::failed)},
          {"failed_to_restart", count(&ResourceStatus::failed_to_restart)},
          {"out_of_sync", count(&ResourceStatus::out_of_sync_count)},
          {"restarted", count(&ResourceStatus::restarted)},
          {"scheduled", 0},
          {"skipped", count(&ResourceStatus::skipped)},
          {"total", static_cast<int64_t>(statuses.size())}};
}

Report::Counts Report::event_counts() const {
  Counts counts{{"failure", 0}, {"success", 0}, {"total", 0}};
  for (const ResourceStatus& status : statuses) {
    for (const Event& event : status.events) {
      ++counts[std::string(kEventStatusNames.at(static_cast<size_t>(event.status)))];
      ++counts["total"];
    }
  }
  return counts;
}

int64_t Report::change_count() const {
  int64_t count = 0;
  for (const ResourceStatus& status : statuses) count += status.change_count;
  return count;
}

int Report::exit_status() const {
  return detailed_exit_status(change_count() > 0, std::ranges::any_of(statuses, &ResourceStatus::failed));
}

std::string_view Report::status() const {
  const int outcome = exit_status();
  if (outcome >= 4 || failed_to_generate || !completed) return "failed";
  return outcome == 2 ? "changed" : "unchanged";
}

Value Report::to_data(bool with_unchanged) const {
  Hash by_reference;
  for (const ResourceStatus& one : statuses) {
    if (with_unchanged || one.failed || one.skipped || one.out_of_sync_count > 0) {
      by_reference.set(one.reference, status_data(one));
    }
  }
  Fields data;
  data.string("host", host)
      .string("time", report_time(time))
      .add("configuration_version", configuration_version)
      .string("transaction_uuid", transaction_uuid)
      .number("report_format", kReportFormat)
      .string("puppet_version", puppet_version)
      .string("status", status())
      .flag("transaction_completed", completed)
      .flag("noop", noop)
      .flag("noop_pending", event_counts().contains("noop"))
      .string("environment", environment)
      .add("logs", array_from(logs, &LogLine::to_data))
      .add("metrics", metrics_data(*this))
      .add("resource_statuses", Value::hash(std::move(by_reference)))
      .flag("corrective_change", resource_counts().at("corrective_change") > 0);
  if (!catalog_uuid.empty()) data.string("catalog_uuid", catalog_uuid);
  if (!code_id.empty()) data.string("code_id", code_id);
  if (!job_id.empty()) data.string("job_id", job_id);
  if (!server_used.empty()) data.string("server_used", server_used);
  return data.string("cached_catalog_status", cached_catalog_status).done();
}

Value Report::summary(std::string_view run_mode) const {
  Hash data{{"version", Fields().add("config", configuration_version).string("puppet", puppet_version).done()}};
  Fields application;
  application.string("run_mode", run_mode)
      .string("initial_environment", initial_environment.empty() ? environment : initial_environment);
  data.set("application", application.string("converged_environment", environment).done());
  for (const auto& [group, numbers] : metric_groups(*this)) data.set(group, numbers);
  Hash seconds = data.get("time").as_hash();
  seconds.set("last_run", Value::integer(now().tv_sec));
  data.set("time", Value::hash(std::move(seconds)));
  return Value::hash(std::move(data));
}

std::string summary_table(const Value& summary) {
  std::map<std::string, std::string> sections;
  for (const auto& [group, numbers] : summary.as_hash()) {
    std::string& lines = sections[metric_label(group.as_string())];
    std::string total;
    for (const auto& [name, number] : numbers.as_hash()) {
      if (number.is_number() && number.as_number() == 0) continue;
      const std::string shown = number.is_float() ? fmt::format("{:.2f}", number.as_number()) : ruby_to_s(number);
      (name == "total" ? total : lines) += fmt::format("   {:>15} {}\n", metric_label(name.as_string()) + ":", shown);
    }
    lines += total;
  }
  std::string table;
  for (const auto& [heading, lines] : sections) table.append(heading).append(":\n").append(lines);
  return table;
}

}  // namespace bunraku::engine
