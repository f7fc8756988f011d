#include "store/puppetdb/puppetdb_history.h"

#include <algorithm>
#include <map>

#include "store/puppetdb/catalogs.h"
#include "store/rows.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku {
namespace health {
namespace {

constexpr std::string_view kMarkFields =
    "hash,certname,producer_timestamp,status,noop_pending,corrective_change,cached_catalog_status";
constexpr std::string_view kMoreRunFields =
    "start_time,end_time,environment,noop,configuration_version,code_id,job_id,producer";
constexpr std::string_view kIncidentFields =
    "report,timestamp,resource_type,resource_title,property,message,file,line,containing_class";

/// Clauses of an AST query, as JSON.
std::string clause(std::string_view operation, std::string_view field, const Value& value) {
  return to_json(Value::array({Value::string(operation), Value::string(field), value}));
}
std::string field_equals(std::string_view field, std::string_view value) {
  return clause("=", field, Value::string(value));
}
std::string field_among(std::string_view field, const std::vector<std::string>& values) {
  return clause("in", field, Value::array({Value::string("array"), Value::strings(values)}));
}
std::string all_clauses(const std::vector<std::string>& clauses) {
  return fmt::format(R"(["and",{}])", join(clauses, ","));
}

std::string clause_for_period(const Period& period) {
  return all_clauses({clause(">=", "producer_timestamp", time_column(period.since)),
                      clause("<", "producer_timestamp", time_column(period.until))});
}

/// It may let more through.
std::string clause_for_state(std::string_view state) {
  if (state == "cached") return field_equals("cached_catalog_status", "on_failure");
  if (state == "corrected") return field_equals("status", "changed");
  return state == "pending" ? clause("=", "noop_pending", Value::boolean(true)) : field_equals("status", state);
}

/// Calls `visit` with lists that are short enough for one query.
void in_chunks(std::span<const std::string> all, FunctionRef<void(const std::vector<std::string>&)> visit) {
  constexpr size_t kChunkSize = 500;
  for (size_t at = 0; at < all.size(); at += kChunkSize) {
    const auto chunk = all.subspan(at, std::min(kChunkSize, all.size() - at));
    visit({chunk.begin(), chunk.end()});
  }
}

class QueryHistory final : public RunHistory {
 public:
  explicit QueryHistory(Store& store) : store_(store) {}

  Value report(std::string_view hash) override {
    // PuppetDB answers anything else with an error.
    if (!consists_of(hash, is_hex_digit) || hash.size() % 2 != 0) return {};
    const Value found =
        store_.query(fmt::format(R"(["from","reports",{}])", all_clauses({field_equals("hash", hash), any_node()})));
    if (found.as_array().empty()) return {};
    Hash fields = found.as_array()[0].as_hash();
    for (const std::string_view list : {"metrics", "logs", "resource_events"}) {
      fields.set(list, Value::array(expanded_list(fields.get(list))));
    }
    const std::string_view state = state_of_report(Value::hash(fields));
    return Value::hash(fields.set("state", Value::string(state)));
  }

  std::vector<RunMark> marks(const Scope& scope, const std::vector<std::string>& states,
                             std::optional<int64_t> limit) override {
    std::vector<std::string> clauses{clause_for_period(scope.period)};
    std::vector<std::string> wanted = states;
    std::erase_if(wanted, [](const std::string& state) { return !contains(kRunStates, state); });
    if (wanted.empty() && !states.empty()) return {};
    if (!wanted.empty())
      clauses.push_back(fmt::format(R"(["or",{}])", join(strings_of(wanted, clause_for_state), ",")));
    std::vector<RunMark> found;
    const auto add = [&](const std::string& nodes) {
      const std::string filter = all_clauses({all_clauses(clauses), nodes});
      for (RunMark& mark : marks_where(filter, states.empty() ? limit : std::nullopt)) {
        if (states.empty() || contains(states, mark.state)) found.push_back(std::move(mark));
      }
    };
    if (!scope.nodes) add(field_equals("node_state", "active"));
    if (scope.nodes) in_chunks(*scope.nodes, [&](const auto& chunk) { add(among_nodes(chunk)); });
    return found;
  }

  void require_corrections() override {
    const auto any_with = [&](std::string_view field) {
      return !rows("nodes", "certname", clause("null?", field, Value::boolean(false)), R"(,["limit",1])").empty();
    };
    if (any_with("latest_report_corrective_change") || !any_with("latest_report_hash")) return;
    throw Error("corrections-unknown", "this site's PuppetDB does not keep which changes were corrective")
        .note("only Puppet Enterprise's does, and bunraku's own store");
  }

  std::vector<RunId> latest_runs() override {
    return vector_of<RunId>(store_.nodes(true),
                            [&](const NodeStatus& node) { return id_of(Value::string(node.report_hash)); });
  }

  /// No query gives the last few of each node, so it asks for the last hours of all, and then for whoever has too few.
  std::vector<RunMark> runs_before(std::span<const std::string> nodes, EpochMillis time, int64_t count) override {
    const EpochMillis recent = std::min(time, epoch_millis()) - (std::min<int64_t>(count + 1, 24) * kHour);
    std::map<std::string, std::vector<RunMark>> by_node;
    in_chunks(nodes, [&](const auto& chunk) {
      for (RunMark& mark : marks_where(all_clauses({clause_for_period({recent, time}), among_nodes(chunk)}), {}))
        by_node[mark.node].push_back(std::move(mark));
    });
    std::vector<RunMark> found;
    for (const std::string& node : nodes) {
      std::vector<RunMark>& own = by_node[node];
      if (std::ssize(own) < count)
        own = marks_where(all_clauses({clause_for_period({0, time}), among_nodes({node})}), count);
      found.insert(found.end(), own.begin(), own.begin() + std::min(std::ssize(own), count));
    }
    return found;
  }

  std::vector<Run> describe(std::span<const RunId> runs) override {
    std::map<RunId, Run> found;
    in_chunks(hashes_of(runs), [&](const auto& chunk) {
      for (const Value& row :
           rows("reports", fmt::format("{},{}", kMarkFields, kMoreRunFields), of_runs("hash", chunk))) {
        const RunId id = id_of(row.get("hash"));
        (found[id] = run_in_report(row)).id = id;
      }
      const Value counts = store_.query(fmt::format(
          R"(["from","events",["extract",[["function","count"],"report","status"],{},["group_by","report","status"]]])",
          of_runs("report", chunk)));
      for (const Value& row : counts.as_array()) {
        Run* run = find_value(found, id_of(row.get("report")));
        if (run != nullptr) run->count_events(row.get("status").string_or(), row.get("count").as_integer());
      }
    });
    return vector_of<Run>(found, [](const auto& entry) { return entry.second; });
  }

  void each_event(std::span<const RunId> runs, EventKind kind, FunctionRef<void(const Incident&)> visit) override {
    std::vector<std::string> clauses{"", field_equals("status", status_of(kind))};
    if (kind == EventKind::Correction) clauses.push_back(clause("=", "corrective_change", Value::boolean(true)));
    in_chunks(hashes_of(runs), [&](const auto& chunk) {
      clauses[0] = of_runs("report", chunk);
      for (const Value& row :
           rows("events", kIncidentFields, all_clauses(clauses), R"(,["order_by",["report","timestamp"]])")) {
        const auto text = [&](std::string_view field) { return row.get(field).string_or(); };
        const Value line = row.get("line");
        visit({id_of(row.get("report")), text("resource_type"), text("resource_title"), text("property"),
               text("message"), text("file"), line.is_integer() ? line.as_integer() : 0, text("containing_class")});
      }
    });
  }

  void each_error(std::span<const RunId> runs, FunctionRef<void(const Incident&)> visit) override {
    in_chunks(hashes_of(runs), [&](const auto& chunk) {
      for (const Value& row : rows("reports", "hash,logs", of_runs("hash", chunk))) {
        each_error_in_logs(id_of(row.get("hash")), expanded_list(row.get("logs")), visit);
      }
    });
  }

 private:
  static std::string any_node() { return field_equals("node_state", "any"); }
  static std::string among_nodes(const std::vector<std::string>& names) {
    return all_clauses({field_among("certname", names), any_node()});
  }
  static std::string of_runs(std::string_view field, const std::vector<std::string>& hashes) {
    return all_clauses({field_among(field, hashes), any_node()});
  }

  Array rows(std::string_view entity, std::string_view fields, const std::string& filter,
             std::string_view paging = "") {
    const std::string names = to_json(Value::strings(comma_list(fields)));
    return store_.query(fmt::format(R"(["from","{}",["extract",{},{}]{}])", entity, names, filter, paging)).as_array();
  }

  /// The latest first.
  std::vector<RunMark> marks_where(const std::string& filter, std::optional<int64_t> limit) {
    std::string paging = R"(,["order_by",[["producer_timestamp","desc"]]])";
    if (limit) paging += fmt::format(R"(,["limit",{}])", std::min<int64_t>(*limit, INT32_MAX));
    return vector_of<RunMark>(rows("reports", kMarkFields, filter, paging), [&](const Value& row) {
      Run run = run_in_report(row);
      return RunMark{id_of(row.get("hash")),
                     std::move(run.node),
                     run.time,
                     run.state,
                     run.fell_back,
                     row.get("corrective_change").truthy()};
    });
  }

  RunId id_of(const Value& hash) {
    const auto [entry, added] = ids_.try_emplace(hash.string_or(), std::ssize(hashes_));
    if (added) hashes_.push_back(entry->first);
    return entry->second;
  }

  std::vector<std::string> hashes_of(std::span<const RunId> runs) const {
    return strings_of(runs, [&](RunId id) { return hashes_.at(static_cast<size_t>(id)); });
  }

  Store& store_;
  StringMap<RunId> ids_;
  std::vector<std::string> hashes_;
};

}  // namespace
}  // namespace health

std::unique_ptr<health::RunHistory> history_by_queries(Store& store) {
  return std::make_unique<health::QueryHistory>(store);
}

}  // namespace bunraku
