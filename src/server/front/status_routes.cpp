#include <unistd.h>

#include "environment/settings.h"
#include "server/front/front.h"
#include "support/process_tree.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::server {
namespace {

/// `service` is empty for all of them.
Reply services_reply(std::string_view service, std::string_view state) {
  Hash status{{"service_version", Value::string(program_version())},
              {"service_status_version", Value::integer(1)},
              {"detail_level", Value::string("info")},
              {"state", Value::string(state)},
              {"status", Value::hash()},
              {"active_alerts", Value::array()}};
  if (!service.empty())
    return json_reply(to_json(Value::hash(std::move(status.set("service_name", Value::string(service))))));
  return json_reply(to_json(Value::hash({{"server", Value::hash(std::move(status))}})));
}

Reply serve_status(Front& front, const Request& request) {
  const std::vector<std::string_view> parts = split(request.key, "/");
  if (parts.empty() || parts.size() > 2 || (parts[0] != "simple" && parts[0] != "services")) {
    throw http_error(404, fmt::format("there is no route {}", request.path));
  }
  const std::string_view service = parts.size() > 1 ? parts[1] : "";
  if (!service.empty() && service != "server" && service != "master" &&
      !(service == "ca" && front.configuration().holds_ca)) {
    throw http_error(404, fmt::format("there is no service '{}'", service));
  }
  const std::string state = front.is_stopping() ? "stopping" : "running";
  Reply reply = parts[0] == "simple" ? text_reply(200, state) : services_reply(service, state);
  if (front.is_stopping()) reply.status = 503;
  return reply;
}

struct LaneMetric {
  std::string_view name;
  std::string_view help;
  size_t Dispatcher::Load::* value;
};

constexpr LaneMetric kLaneMetrics[] = {
    {"bunraku_queued_requests", "Requests that wait for a worker.", &Dispatcher::Load::queued},
    {"bunraku_busy_workers", "Workers with a request.", &Dispatcher::Load::busy},
    {"bunraku_idle_workers", "Workers without one.", &Dispatcher::Load::idle},
    {"bunraku_worker_memory_bytes", "Resident memory of the workers.", &Dispatcher::Load::memory},
    {"bunraku_worker_starts_total", "Workers started.", &Dispatcher::Load::starts},
};

/// By Prometheus's convention, the name of a metric tells its type.
std::string metric_heading(std::string_view name, std::string_view help) {
  const char* type = name.ends_with("_total") ? "counter" : name.ends_with("_duration_seconds") ? "histogram" : "gauge";
  return fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
}

std::string plain_gauge(std::string_view name, std::string_view help, uint64_t value) {
  return metric_heading(name, help) + fmt::format("{} {}\n", name, value);
}

std::string request_metrics(const std::map<std::string, RequestCounts>& routes) {
  constexpr std::string_view kName = "bunraku_request_duration_seconds";
  std::string totals = metric_heading("bunraku_requests_total", "Requests answered.");
  std::string times = metric_heading(kName, "From a request's last byte to its reply's first, queueing included.");
  for (const auto& [route, counts] : routes) {
    for (const auto& [status, count] : counts.by_status) {
      totals += fmt::format("bunraku_requests_total{{route=\"{}\",status=\"{}\"}} {}\n", route, status, count);
    }
    for (size_t i = 0; const double bound : RequestCounts::kBounds) {
      times += fmt::format("{}_bucket{{route=\"{}\",le=\"{:g}\"}} {}\n", kName, route, bound, counts.within.at(i++));
    }
    times += fmt::format("{}_bucket{{route=\"{}\",le=\"+Inf\"}} {}\n", kName, route, counts.count);
    times += fmt::format("{}_sum{{route=\"{}\"}} {:.6f}\n", kName, route, counts.seconds);
    times += fmt::format("{}_count{{route=\"{}\"}} {}\n", kName, route, counts.count);
  }
  return totals + times;
}

/// In Prometheus's text format. Labels are constants of ours, so no client can make the output grow.
Reply serve_metrics(Front& front, const Request& /*request*/) {
  std::string out = request_metrics(front.requests());
  const auto loads = front.dispatcher().loads();
  for (const auto& [name, help, value] : kLaneMetrics) {
    out += metric_heading(name, help);
    for (size_t lane = 0; lane < kLaneCount; ++lane) {
      out += fmt::format("{}{{lane=\"{}\"}} {}\n", name, lane_name(static_cast<Lane>(lane)), loads.at(lane).*value);
    }
  }
  out += metric_heading("bunraku_worker_failures_total", "Requests that failed with their worker.");
  for (const auto& [cause, count] : front.dispatcher().failures()) {
    out += fmt::format("bunraku_worker_failures_total{{cause=\"{}\"}} {}\n", cause, count);
  }
  out += plain_gauge("bunraku_connections", "Open connections.", front.connection_count());
  out += plain_gauge("bunraku_request_body_bytes", "The part of the budget for request bodies that is in use.",
                     front.http().budget().bytes_held);
  out +=
      plain_gauge("process_resident_memory_bytes", "Resident memory of the front process.", resident_bytes(getpid()));
  out += plain_gauge("process_start_time_seconds", "When the server started.", front.start_time());
  return {.content_type = "text/plain; version=0.0.4", .body = std::move(out)};
}

Reply forget_code(Front& front, const Request& request) {
  front.dispatcher().forget_code(request.path.ends_with("/jruby-pool") ? "" : Fields(request).get("environment"));
  return {.status = 204};
}

// clang-format off
constexpr Route kStatusRows[] = {
    {.name = "status", .methods = "GET HEAD", .path = "/status/v1/",
     .access = {Audience::Everyone, "GET", "(?:simple|services)"}, .serve_in_front = serve_status},
    {.name = "metrics", .methods = "GET HEAD", .path = "/metrics",
     .access = {.audience = Audience::Certified, .methods = "GET", .newer = true}, .serve_in_front = serve_metrics},
    {.name = "admin", .methods = "DELETE", .path = "/puppet-admin-api/v1/jruby-pool", .serve_in_front = forget_code},
    {.name = "admin", .methods = "DELETE", .path = "/puppet-admin-api/v1/environment-cache",
     .serve_in_front = forget_code},
};
// clang-format on

}  // namespace

constexpr std::span<const Route> kStatusRoutes = kStatusRows;

}  // namespace bunraku::server
