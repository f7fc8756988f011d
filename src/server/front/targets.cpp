#include "server/front/targets.h"

#include <algorithm>

#include "environment/settings.h"
#include "server/configuration.h"
#include "support/text.h"

namespace bunraku::server {

namespace {

/// A run keeps the files of an environment that has been removed. It would take a 404 for an absent file.
bool continues_run(const Request& request, const Route& route, const Fields& query, const AgentRuns& runs) {
  return route.lane == Lane::Files && !lists_plugin_mount(request) &&
         runs.is_running(request.client, query.get("environment"));
}

}  // namespace

std::string decoded_path(std::string_view raw) {
  std::string path = percent_decode(raw);
  const bool has_control = std::any_of(path.begin(), path.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; });
  if (!path.starts_with('/') || has_control || utf8::find_invalid(path)) {
    throw http_error(400, "a path starts with a slash, and is UTF-8 without control characters");
  }
  if (contains(path + "/", "/../") || contains(path + "/", "/./"))
    throw http_error(400, "a path may not hold '.' or '..'");
  return path;
}

Fields fields_for_rules(const Request& request) {
  Fields query(decode_fields(request.query));
  const std::vector<std::string> environments = query.all("environment");
  if (environments.empty() && request.path.starts_with("/puppet/")) {
    if (std::string in_form = Fields(request).get("environment"); !in_form.empty())
      query.add("environment", std::move(in_form));
  }
  if (std::adjacent_find(environments.begin(), environments.end(), std::not_equal_to()) != environments.end()) {
    throw http_error(400, "the request names several environments");
  }
  return query;
}

void bind_route(Request& request, const Route& route, const Fields& query, const Settings& settings,
                const AgentRuns& runs) {
  request.key = request.path.substr(route.path.size());
  // The rules read `a//b` as `a/b`, so they would let `web1` act as a node named `/web1`.
  if (is_about_one_node(route.lane) && contains(request.key, "/")) throw http_error(400, "a node's name has no slash");
  if (route.environment == EnvironmentUse::None) return;
  const std::string name = query.get("environment");
  if (name.empty()) throw http_error(400, "the request must name an environment");
  if (!is_environment_name(name))
    throw http_error(400, "an environment's name has only letters, digits and underscores");
  const bool usable = route.environment == EnvironmentUse::Named || environment_exists(settings, name) ||
                      continues_run(request, route, query, runs);
  if (!usable && route.environment == EnvironmentUse::Existing) {
    // Agents recognise these words.
    throw http_error(404, fmt::format("Could not find environment '{}'", name));
  }
  request.environment = usable ? name : settings.string("environment");
}

}  // namespace bunraku::server
