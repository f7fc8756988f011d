#include "server/routes.h"

#include <algorithm>
#include <array>

#include "server/work/handlers.h"
#include "support/text.h"

namespace bunraku::server {
namespace route_table {
namespace {

using enum Lane;
using enum EnvironmentUse;

constexpr Route kRoutes[] = {
    {"catalog", "GET POST", "/puppet/v3/catalog/", Compile, serve_catalog, Lenient},
    {"node", "GET", "/puppet/v3/node/", Compile, serve_node, Existing},
    {"facts", "PUT", "/puppet/v3/facts/", Records, receive_facts, Named},
    // A report is wanted most when its environment has gone.
    {"report", "PUT", "/puppet/v3/report/", Records, receive_report, Lenient},
    {"file_metadata", "GET POST", "/puppet/v3/file_metadata/", Files, serve_metadata, Existing},
    {"file_metadatas", "GET", "/puppet/v3/file_metadatas/", Files, serve_metadata_list, Existing},
    {"file_content", "GET POST", "/puppet/v3/file_content/", Files, serve_content, Existing},
    {"static_file_content", "GET", "/puppet/v3/static_file_content/", Files, serve_static_content, Named},
    {"file_bucket_file", "GET HEAD POST PUT", "/puppet/v3/file_bucket_file/", Files, serve_bucket},
    {"environments", "GET", "/puppet/v3/environments", Files, serve_environments},

    {"certificate", "GET", "/puppet-ca/v1/certificate/", Certificates, serve_certificate},
    {"certificate_revocation_list", "GET", "/puppet-ca/v1/certificate_revocation_list/", Certificates,
     serve_revocations},
    {"expirations", "GET", "/puppet-ca/v1/expirations", Certificates, serve_expirations},
    {"certificate_request", "GET PUT DELETE", "/puppet-ca/v1/certificate_request/", Enrolment, serve_signing_request},
    {"certificate_status", "GET PUT DELETE", "/puppet-ca/v1/certificate_status/", Authority, serve_certificate_status},
    {"certificate_statuses", "GET", "/puppet-ca/v1/certificate_statuses/", Authority, serve_certificate_statuses},
    {"certificate_renewal", "POST", "/puppet-ca/v1/certificate_renewal", Authority, renew_certificate},
    {"revocation_upload", "PUT", "/puppet-ca/v1/certificate_revocation_list", Authority, receive_revocations},
    {"clean", "PUT", "/puppet-ca/v1/clean", Authority, clean_certificates},
    {"sign", "POST", "/puppet-ca/v1/sign", Authority, sign_certificates},
    {"sign_all", "POST", "/puppet-ca/v1/sign/all", Authority, sign_certificates},

    {"query", "GET POST", "/pdb/", Queries, serve_query},

    {"processors", "", "", Processors, run_report_processors},
    {"share_revocations", "", "", Revocations, share_revocations},
    {"announce", "", "", Upkeep, announce_server},
    {"sweep", "", "", Upkeep, sweep_store},
    {"drain_write_queue", "", "", Upkeep, drain_write_queue},
    {"renew_own_certificate", "", "", Authority, renew_own_certificate},
};

/// puppetserver's routes for consoles and orchestrators, which no agent uses.
constexpr std::string_view kUnsupported[] = {"/puppet/v3/environment_classes",
                                             "/puppet/v3/environment_modules",
                                             "/puppet/v3/environment_transports",
                                             "/puppet/v3/tasks",
                                             "/puppet/v3/plans",
                                             "/puppet/v3/compile",
                                             "/puppet/v4/catalog",
                                             "/metrics/"};

}  // namespace
}  // namespace route_table

std::string_view lane_name(Lane lane) {
  constexpr std::array<std::string_view, kLaneCount> kNames{"compile",     "processors",   "files",     "records",
                                                            "queries",     "certificates", "enrolment", "authority",
                                                            "revocations", "upkeep"};
  return kNames.at(static_cast<size_t>(lane));
}

const Route& route_for(std::string_view method, std::string_view path) {
  for (const Route& route : route_table::kRoutes) {
    if (route.path.ends_with('/') ? !path.starts_with(route.path) : path != route.path) continue;
    if (route.path.ends_with('/') && path == route.path) throw refusal(400, fmt::format("{} lacks a name", path));
    const std::vector<std::string_view> methods = split(route.methods, " ");
    if (std::find(methods.begin(), methods.end(), method) != methods.end()) return route;
    throw refusal(405, fmt::format("{} takes {}", route.path, replace_all(route.methods, " ", ", ")));
  }
  for (const std::string_view start : route_table::kUnsupported) {
    if (path.starts_with(start)) throw refusal(404, fmt::format("bunraku does not support the route {}", start));
  }
  throw refusal(404, fmt::format("there is no route {}", path));
}

const Route& route_named(std::string_view name) {
  const Route* found = std::find_if(std::begin(route_table::kRoutes), std::end(route_table::kRoutes),
                                    [&](const Route& route) { return route.name == name; });
  if (found == std::end(route_table::kRoutes)) throw Error("route-unknown", "there is no route named '{}'", name);
  return *found;
}

}  // namespace bunraku::server
