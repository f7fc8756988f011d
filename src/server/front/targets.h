#pragma once

#include <string>
#include <string_view>

#include "server/front/agent_runs.h"
#include "server/message.h"
#include "server/routes.h"

namespace bunraku {
class Settings;
}

// A request's path, node and environment. Each function throws an `http_error` for a request that is malformed.
namespace bunraku::server {

/// As `Request::path` promises it.
std::string decoded_path(std::string_view raw);

/// The fields that access rules see: those of the query, with the form's `environment` if only the form has one. So a
/// rule about an environment is about the very one that is served.
Fields fields_for_rules(const Request& request);

/// Fills in the request's `key` and `environment`.
void bind_route(Request& request, const Route& route, const Fields& query, const Settings& settings,
                const AgentRuns& runs);

}  // namespace bunraku::server
