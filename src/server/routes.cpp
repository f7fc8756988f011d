#include "server/routes.h"

#include <algorithm>
#include <array>

#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

/// puppetserver's routes for consoles and orchestrators, which no agent uses.
constexpr std::string_view kUnsupportedRoutes[] = {"/puppet/v3/environment_transports", "/puppet/v3/tasks",
                                                   "/puppet/v3/plans", "/puppet/v3/compile", "/metrics/"};

}  // namespace

std::string_view lane_name(Lane lane) {
  constexpr std::array<std::string_view, kLaneCount> kNames{"compile",   "processors",  "files",        "records",
                                                            "queries",   "console",     "certificates", "enrolment",
                                                            "authority", "revocations", "upkeep"};
  return kNames.at(static_cast<size_t>(lane));
}

const std::vector<Route>& all_routes() {
  static const std::vector<Route> routes = [] {
    std::vector<Route> rows;
    for (const std::span<const Route> table :
         {kCatalogRoutes, kRecordRoutes, kCommandRoutes, kQueryRoutes, kFileRoutes, kBucketRoutes, kCertificateRoutes,
          kMaintenanceRoutes, kStatusRoutes, kListingRoutes}) {
      rows.insert(rows.end(), table.begin(), table.end());
    }
    return rows;
  }();
  return routes;
}

const Route* route_at(std::string_view path) {
  return find_where(all_routes(), [&](const Route& route) {
    return route.path.ends_with('/') ? path.starts_with(route.path) : path == route.path;
  });
}

std::string_view unsupported_route(std::string_view path) {
  const auto* found = find_where(kUnsupportedRoutes, [&](std::string_view start) { return path.starts_with(start); });
  return found != nullptr ? *found : "";
}

const Route& route_for(std::string_view method, std::string_view path) {
  if (const Route* route = route_at(path)) {
    if (path.ends_with('/') && path == route->path) throw http_error(400, fmt::format("{} lacks a name", path));
    if (std::ranges::count(split(route->methods, " "), method) > 0) return *route;
    throw http_error(405, fmt::format("{} takes {}", route->path, replace_all(route->methods, " ", ", ")));
  }
  if (const std::string_view start = unsupported_route(path); !start.empty())
    throw http_error(404, fmt::format("bunraku does not support the route {}", start));
  throw http_error(404, fmt::format("there is no route {}", path));
}

const Route& route_named(std::string_view name) {
  const auto found = std::ranges::find(all_routes(), name, &Route::name);
  if (found == all_routes().end()) throw Error("route-unknown", "there is no route named '{}'", name);
  return *found;
}

}  // namespace bunraku::server
