#pragma once

#include <cstdint>
#include <ctime>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/clock.h"
#include "support/log.h"
#include "support/symbol.h"
#include "value/value.h"

namespace bunraku::engine {

class Resource;

/// Something that happened to a resource, or would have.
struct Event {
  enum class Status : uint8_t { Success, Failure, Noop, Audit };

  std::string name;
  Status status = Status::Success;
  std::string message;
  Symbol property;
  Value previous;
  Value desired;
  Value historical;
  bool audited = false;
  bool redacted = false;
  bool invalidates_refreshes = false;
  timespec time = now();
  /// Whether it undoes a drift, and does not follow a change in the catalog.
  bool corrective = false;
};

/// What became of one resource.
struct ResourceStatus {
  explicit ResourceStatus(const Resource& resource);

  void add(Event event);
  /// Adds a failure that belongs to no property.
  void fail(std::string message);
  bool corrective() const;

  Symbol type;
  std::string title;
  std::string reference;
  Location location;
  std::vector<std::string> containment_path;
  std::vector<Symbol> tags;
  Symbol provider;
  timespec time = now();
  std::optional<double> seconds;
  std::vector<Event> events;
  int change_count = 0;
  int out_of_sync_count = 0;
  bool failed = false;
  bool failed_to_restart = false;
  bool restarted = false;
  bool skipped = false;
};

/// The record of one run.
struct Report {
  struct LogLine {
    log::Entry entry;
    timespec time = now();

    Value to_data() const;
  };
  using Counts = std::map<std::string, int64_t>;

  std::string host;
  std::string environment;
  std::string puppet_version;
  std::string transaction_uuid;
  std::string catalog_uuid;
  std::string code_id;
  Value configuration_version;
  timespec time = now();
  bool noop = false;
  /// Whether every resource had its turn.
  bool completed = false;
  bool failed_to_generate = false;
  std::deque<ResourceStatus> statuses;
  std::vector<LogLine> logs;
  /// Seconds for each stage of the run; those for each type are worked out from the statuses.
  std::map<std::string, double> times;
  // These are an agent's.
  /// What its settings name, which may not be `environment`.
  std::string initial_environment;
  std::string job_id;
  std::string server_used;
  std::string_view cached_catalog_status = "not_used";

  /// As in last_run_summary.yaml: resources by what became of them, and events by status, each with a "total".
  Counts resource_counts() const;
  Counts event_counts() const;
  int64_t change_count() const;
  /// "failed", "changed" or "unchanged".
  std::string_view status() const;
  /// See `detailed_exit_status`.
  int exit_status() const;

  /// Puppet's report format 12.
  Value to_data(bool with_unchanged = true) const;
  /// The contents of last_run_summary.yaml.
  Value summary(std::string_view run_mode) const;
};

/// For `--detailed-exitcodes`.
constexpr int detailed_exit_status(bool changed, bool failed) { return (changed ? 2 : 0) + (failed ? 4 : 0); }

/// A summary laid out for people, as `--summarize` prints it.
std::string summary_table(const Value& summary);

/// Copies the log into a report for as long as it exists.
class ReportLog final : public log::Sink {
 public:
  explicit ReportLog(Report& report) : report_(report) {}
  void write(const log::Entry& entry) override { report_.logs.push_back({entry}); }

 private:
  Report& report_;
};

}  // namespace bunraku::engine
