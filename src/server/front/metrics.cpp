#include "server/front/metrics.h"

#include <unistd.h>

#include "server/front/dispatcher.h"
#include "support/process_tree.h"

namespace bunraku::server {
namespace {

void declare_metric(std::string& text, std::string_view name, std::string_view type, std::string_view help) {
  text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
}

void add_plain_gauge(std::string& text, std::string_view name, std::string_view help, uint64_t value) {
  declare_metric(text, name, "gauge", help);
  text += fmt::format("{} {}\n", name, value);
}

}  // namespace

void Metrics::count_request(std::string_view route, int status, double seconds) {
  RouteCounts& counts = routes_[std::string(route)];
  ++counts.by_status[status];
  ++counts.count;
  counts.seconds += seconds;
  for (size_t i = 0; i < kBounds.size(); ++i) counts.within.at(i) += seconds <= kBounds.at(i) ? 1 : 0;
}

void Metrics::add_requests(std::string& text) const {
  declare_metric(text, "bunraku_requests_total", "counter", "Requests answered.");
  for (const auto& [route, counts] : routes_) {
    for (const auto& [status, count] : counts.by_status) {
      text += fmt::format("bunraku_requests_total{{route=\"{}\",status=\"{}\"}} {}\n", route, status, count);
    }
  }
  constexpr std::string_view kName = "bunraku_request_duration_seconds";
  declare_metric(text, kName, "histogram", "From a request's last byte to its reply's first, queueing included.");
  for (const auto& [route, counts] : routes_) {
    for (size_t i = 0; i < kBounds.size(); ++i) {
      text +=
          fmt::format("{}_bucket{{route=\"{}\",le=\"{:g}\"}} {}\n", kName, route, kBounds.at(i), counts.within.at(i));
    }
    text += fmt::format("{}_bucket{{route=\"{}\",le=\"+Inf\"}} {}\n", kName, route, counts.count);
    text += fmt::format("{}_sum{{route=\"{}\"}} {:.6f}\n", kName, route, counts.seconds);
    text += fmt::format("{}_count{{route=\"{}\"}} {}\n", kName, route, counts.count);
  }
}

void Metrics::add_lanes(std::string& text, const Dispatcher& dispatcher) const {
  std::array<Dispatcher::Load, kLaneCount> loads;
  for (size_t lane = 0; lane < kLaneCount; ++lane) loads.at(lane) = dispatcher.load(static_cast<Lane>(lane));
  const auto add = [&](std::string_view name, std::string_view type, std::string_view help,
                       FunctionRef<uint64_t(size_t)> of) {
    declare_metric(text, name, type, help);
    for (size_t lane = 0; lane < kLaneCount; ++lane) {
      text += fmt::format("{}{{lane=\"{}\"}} {}\n", name, lane_name(static_cast<Lane>(lane)), of(lane));
    }
  };
  add("bunraku_queued_requests", "gauge", "Requests that wait for a worker.",
      [&](size_t lane) { return loads.at(lane).queued; });
  add("bunraku_busy_workers", "gauge", "Workers with a request.", [&](size_t lane) { return loads.at(lane).busy; });
  add("bunraku_idle_workers", "gauge", "Workers without one.", [&](size_t lane) { return loads.at(lane).idle; });
  add("bunraku_worker_memory_bytes", "gauge", "Resident memory of the workers.",
      [&](size_t lane) { return loads.at(lane).memory; });
  add("bunraku_worker_starts_total", "counter", "Workers started.",
      [&](size_t lane) { return worker_starts_.at(lane); });
}

std::string Metrics::text(const Dispatcher& dispatcher, size_t connections, size_t body_bytes) const {
  std::string text;
  add_requests(text);
  add_lanes(text, dispatcher);
  declare_metric(text, "bunraku_worker_failures_total", "counter", "Requests that failed with their worker.");
  for (const auto& [cause, count] : worker_failures_) {
    text += fmt::format("bunraku_worker_failures_total{{cause=\"{}\"}} {}\n", cause, count);
  }
  add_plain_gauge(text, "bunraku_connections", "Open connections.", connections);
  add_plain_gauge(text, "bunraku_request_body_bytes", "The part of the budget for request bodies that is in use.",
                  body_bytes);
  add_plain_gauge(text, "process_resident_memory_bytes", "Resident memory of the front process.",
                  resident_bytes(getpid()));
  add_plain_gauge(text, "process_start_time_seconds", "When the server started.", started_);
  return text;
}

}  // namespace bunraku::server
