#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "server/message.h"

namespace bunraku::server {

class Worker;

/// A kind of work, with workers and a queue of its own: what is slow in one holds up no other.
enum class Lane : uint8_t {
  Compile,     ///< Each worker serves one environment, as do those of the next.
  Processors,  ///< Report processors, which may be a module's Ruby.
  Files,
  Records,
  Queries,
  Certificates,  ///< The CA's public files, which must not wait behind an autosigning program.
  Enrolment,     ///< Open to strangers, so it must not hold up a revocation.
  Authority,
  Revocations,
  Upkeep,
};
constexpr size_t kLaneCount = 10;

std::string_view lane_name(Lane lane);
constexpr bool serves_one_environment(Lane lane) { return lane == Lane::Compile || lane == Lane::Processors; }
/// Whether its workers may read the keys. They run no module code, and all other workers are confined.
constexpr bool uses_keys(Lane lane) {
  return lane == Lane::Certificates || lane == Lane::Enrolment || lane == Lane::Authority || lane == Lane::Revocations;
}
/// Whether the paths of its routes end in a node's name.
constexpr bool is_about_one_node(Lane lane) { return lane == Lane::Compile || lane == Lane::Records; }

/// What a route makes of the field `environment`.
enum class EnvironmentUse : uint8_t {
  None,
  Named,     ///< It must be there.
  Existing,  ///< And such an environment must exist.
  Lenient,   ///< The server's default stands in for one that does not exist.
};

struct Route {
  std::string_view name;
  std::string_view methods;  ///< Between spaces.
  /// The whole path or, ending in a slash, its start. Empty for work that no client can ask for.
  std::string_view path;
  Lane lane = Lane::Files;
  Reply (*serve)(Worker& worker, const Request& request) = nullptr;
  EnvironmentUse environment = EnvironmentUse::None;
};

/// Throws a refusal if there is none.
const Route& route_for(std::string_view method, std::string_view path);
const Route& route_named(std::string_view name);

}  // namespace bunraku::server
