#pragma once

#include "server/message.h"

// What workers do, a function for each route. Access has been checked. An Error that one throws becomes the reply.
namespace bunraku::server {

class Worker;

// catalogs.cpp
Reply serve_catalog(Worker& worker, const Request& request);
Reply serve_node(Worker& worker, const Request& request);

// records.cpp
Reply receive_facts(Worker& worker, const Request& request);
Reply receive_report(Worker& worker, const Request& request);
Reply run_report_processors(Worker& worker, const Request& request);
Reply serve_query(Worker& worker, const Request& request);

// files.cpp
Reply serve_metadata(Worker& worker, const Request& request);
Reply serve_metadata_list(Worker& worker, const Request& request);
Reply serve_content(Worker& worker, const Request& request);
Reply serve_static_content(Worker& worker, const Request& request);
Reply serve_environments(Worker& worker, const Request& request);

// bucket.cpp
Reply serve_bucket(Worker& worker, const Request& request);

// certificates.cpp
Reply serve_certificate(Worker& worker, const Request& request);
Reply serve_revocations(Worker& worker, const Request& request);
Reply serve_expirations(Worker& worker, const Request& request);
Reply serve_signing_request(Worker& worker, const Request& request);
Reply serve_certificate_status(Worker& worker, const Request& request);
Reply serve_certificate_statuses(Worker& worker, const Request& request);
Reply renew_certificate(Worker& worker, const Request& request);
Reply receive_revocations(Worker& worker, const Request& request);
Reply clean_certificates(Worker& worker, const Request& request);
Reply sign_certificates(Worker& worker, const Request& request);

// upkeep.cpp
/// The CA's server puts its revocation lists in the store, and any other takes them from there.
Reply share_revocations(Worker& worker, const Request& request);
/// Registers this server in the store, and adds to the store's uptime.
Reply announce_server(Worker& worker, const Request& request);
Reply sweep_store(Worker& worker, const Request& request);
Reply drain_write_queue(Worker& worker, const Request& request);
Reply renew_own_certificate(Worker& worker, const Request& request);

}  // namespace bunraku::server
