#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "server/message.h"

namespace bunraku::server {

class Front;
class Worker;

/// A kind of work, with workers and a queue of its own: what is slow in one holds up no other.
enum class Lane : uint8_t {
  Compile,     ///< Each worker serves one environment, as do those of the next.
  Processors,  ///< Report processors, which may be a module's Ruby.
  Files,
  Records,
  Queries,
  Console,
  Certificates,  ///< The CA's public files, which must not wait behind an autosigning program.
  Enrolment,     ///< Open to all, so it must not hold up a revocation.
  Authority,
  Revocations,
  Maintenance,  ///< "upkeep" in metrics and process names.
};
constexpr size_t kLaneCount = 11;

std::string_view lane_name(Lane lane);
constexpr bool serves_one_environment(Lane lane) { return lane == Lane::Compile || lane == Lane::Processors; }
/// Whether its workers may read the keys. They run no module code, and all other workers are confined.
constexpr bool uses_keys(Lane lane) {
  return lane == Lane::Certificates || lane == Lane::Enrolment || lane == Lane::Authority || lane == Lane::Revocations;
}
/// Whether its work is for people and their tools, and changes nothing. It yields to that for agents.
constexpr bool only_reads(Lane lane) { return lane == Lane::Queries || lane == Lane::Console; }
/// Whether the paths of its routes end in a node's name.
constexpr bool is_about_one_node(Lane lane) { return lane == Lane::Compile || lane == Lane::Records; }

/// What a route makes of the field `environment`.
enum class EnvironmentUse : uint8_t {
  None,
  Named,     ///< It must be there.
  Existing,  ///< And such an environment must exist.
  Lenient,   ///< The server's default stands in for one that does not exist.
};

enum class Audience : uint8_t {
  Nobody,
  Everyone,
  Certified,      ///< Any client with a certificate.
  OwnNode,        ///< The node that the path ends with.
  Administrator,  ///< A certificate with `pp_cli_auth`.
  Allowlisted,    ///< The names in `query_allowlist`, with any method. As with PuppetDB, no auth.conf changes that.
  Commanders,     ///< The same for `command_allowlist`, except that a request for module code never counts.
};

/// Who may use a route, unless the site has an auth.conf.
struct DefaultAccess {
  Audience audience = Audience::Nobody;
  std::string_view methods;      ///< If they differ from the route's.
  std::string_view key_pattern;  ///< If it is not for every path of the route: a regex for what follows `Route::path`.
  /// Whether the route came after puppetserver 7. The default then also holds where an auth.conf reaches its stock
  /// rule that denies all.
  bool newer = false;
  /// A setting that lists certnames which may use the route too, whatever the rules say.
  std::string_view allowlist;
};

/// Access has been checked when a handler is called. An Error that a handler throws becomes the reply.
struct Route {
  std::string_view name;
  std::string_view methods;  ///< Separated by spaces.
  /// The whole path or, ending in a slash, its start. Empty for work that no client can ask for.
  std::string_view path;
  Lane lane = Lane::Files;
  Reply (*serve)(Worker& worker, const Request& request) = nullptr;
  DefaultAccess access;
  EnvironmentUse environment = EnvironmentUse::None;
  /// In place of `lane` and `serve`, for what the front process answers at once.
  Reply (*serve_in_front)(Front& front, const Request& request) = nullptr;
};

// A route is a row in one of these tables, each at the end of the file that has its handlers.
extern const std::span<const Route> kCatalogRoutes, kRecordRoutes, kCommandRoutes, kQueryRoutes, kFileRoutes,
    kBucketRoutes, kCertificateRoutes, kMaintenanceRoutes, kStatusRoutes, kListingRoutes;

const std::vector<Route>& all_routes();
/// Null if there is none.
const Route* route_at(std::string_view path);
/// The route of puppetserver's that `path` is on, if it is one that we lack. Otherwise empty.
std::string_view unsupported_route(std::string_view path);
/// Throws an `http_error` if there is none, or it does not take `method`.
const Route& route_for(std::string_view method, std::string_view path);
const Route& route_named(std::string_view name);

}  // namespace bunraku::server
