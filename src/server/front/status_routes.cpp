#include "environment/settings.h"
#include "server/front/front.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::server {
namespace {

/// `service` is empty for all of them.
Reply services_reply(std::string_view service, std::string_view state) {
  Hash status;
  status.set("service_version", Value::string(program_version())).set("service_status_version", Value::integer(1));
  status.set("detail_level", Value::string("info")).set("state", Value::string(state));
  status.set("status", Value::hash()).set("active_alerts", Value::array());
  if (!service.empty())
    return json_reply(to_json(Value::hash(std::move(status.set("service_name", Value::string(service))))));
  return json_reply(to_json(Value::hash(std::move(Hash().set("server", Value::hash(std::move(status)))))));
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

Reply serve_metrics(Front& front, const Request& /*request*/) {
  return {.content_type = "text/plain; version=0.0.4", .body = front.metrics()};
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
