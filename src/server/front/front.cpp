#include "server/front/front.h"

#include <event2/event.h>
#include <fcntl.h>

#include <algorithm>
#include <csignal>

#include "environment/settings.h"
#include "pipeline/own_command.h"
#include "server/front/web_access.h"
#include "store/puppetdb/config.h"
#include "store/puppetdb/puppetdb_store.h"
#include "support/clock.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

/// A classifier whose answer varies could pass a request back and forth for ever.
constexpr int kMostTries = 20;

/// The fields that access rules see: those of the query, with the form's `environment` if only the form has one. So a
/// rule about an environment is about the very one that is served.
Fields fields_for_rules(const Request& request) {
  Fields query(decode_fields(request.query));
  const std::vector<std::string> environments = query.all("environment");
  if (environments.empty() && request.path.starts_with("/puppet/")) {
    if (std::string in_form = Fields(request).get("environment"); !in_form.empty())
      query.add("environment", std::move(in_form));
  }
  if (std::ranges::adjacent_find(environments, std::not_equal_to()) != environments.end()) {
    throw http_error(400, "the request names several environments");
  }
  return query;
}

void require_uncompressed(const Request& request) {
  if (!request.content_encoding.empty() && request.content_encoding != "identity") {
    throw http_error(400, "a request's body may not be compressed");
  }
}

/// A worker that runs module code may send any reply. It must not have this process read a file for it, nor hand its
/// request to a worker that has the keys.
bool is_permitted_reply(const Request& request, const Reply& reply) {
  if (!reply.file.empty() && route_named(request.route).lane != Lane::Files) return false;
  if (reply.kind != Reply::Kind::Forward) return true;
  const bool own_route = reply.route == request.route || (request.route == "report" && reply.route == "processors");
  return own_route && is_environment_name(reply.environment);
}

/// No descriptor if the file has been replaced since the worker looked at it.
Descriptor open_replied_file(const Reply& reply) {
  Descriptor file(open(reply.file.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  struct stat status{};
  const bool same = file && fstat(file.get(), &status) == 0 && FileStamp::of(status) == reply.file_stamp;
  return same ? std::move(file) : Descriptor();
}

}  // namespace

void refuse_own_puppetdb(const Configuration& configuration, const Tls& tls) {
  if (!has_puppetdb(configuration.settings)) return;
  const std::string path = puppetdb_config_path(configuration.settings);
  PuppetdbConfig config;
  // A mistake in the file fails only the requests that need it.
  if (!log::attempt([&] { config = PuppetdbConfig::read(path); })) return;
  for (const auto* urls : {&config.server_urls, &config.submit_only_server_urls}) {
    for (const std::string& url : *urls) {
      const UrlOrigin to = UrlOrigin::of(url);
      const bool own_port = to.port == std::to_string(configuration.port) ||
                            to.port == std::to_string(configuration.plain_port.value_or(-1));
      if (!own_port || !(is_loopback_name(to.host) || tls.is_own_name(to.host))) continue;
      throw Error("puppetdb-is-self", "{} names this server itself, as {}", path, url_for_display(url))
          .note("to stand in for PuppetDB beside puppetserver, give this server a confdir of its own");
    }
  }
}

void RequestCounts::add(int status, double duration) {
  ++by_status[status];
  ++count;
  seconds += duration;
  for (size_t i = 0; i < kBounds.size(); ++i) within.at(i) += duration <= kBounds.at(i) ? 1 : 0;
}

Front::Front(const Configuration& configuration, ForkServer& forks, Descriptor& listener,
             std::function<void()> check_restart)
    : configuration_(configuration),
      listener_(listener),
      check_restart_(std::move(check_restart)),
      loop_(event_loop()),
      access_log_(configuration.settings.string("access_log")),
      runs_(join_path(configuration.settings.string("vardir"), "runs_under_way"), configuration.run_timeout),
      dispatcher_(loop_, configuration, forks),
      tls_(configuration),
      tokens_(configuration.settings),
      http_(loop_, configuration, listener, &tls_, std::bind_front(&Front::receive, this)),
      periodic_tasks_(configuration, dispatcher_, tls_),
      ticker_(loop_, [this] { tick(); }),
      fork_server_end_(loop_, forks.socket(), EV_READ, [this] {
        fork_server_end_.cancel();
        fork_server_died_ = true;
        log::error("The fork server has died");
        if (!drain_deadline_) stop(true);
      }) {
  refuse_own_puppetdb(configuration, tls_);
  if (configuration.plain_port) {
    plain_listener_ = listen_at(kLoopbackAddress, *configuration.plain_port);
    plain_http_.emplace(loop_, configuration, plain_listener_, nullptr, std::bind_front(&Front::receive, this));
  }
  for (const int number : {SIGTERM, SIGINT}) signals_.emplace_back(loop_, number, EV_SIGNAL, [this] { stop(false); });
  signals_.emplace_back(loop_, SIGHUP, EV_SIGNAL, [this] {
    if (!drain_deadline_ && can_restart()) stop(true);
  });
}

bool Front::run(std::function<void()> on_ready) {
  on_ready_ = std::move(on_ready);
  ticker_.after(0);
  release_reload_signal();
  if (event_base_dispatch(loop_) != 0) throw system_failure("wait for", "requests");
  // A signal that was caught from here on would be lost. SIGHUP waits for the next server, and the others end this one.
  hold_reload_signal();
  signals_.clear();
  runs_.save();
  return restart_;
}

void Front::receive(const ClientConnection& connection, Request request) {
  std::optional<Reply> reply;
  try {
    reply = admit(*connection, request);
  } catch (const Error& error) {
    reply = error_reply(request.path, status_of(error), error.message());
  }
  if (reply) return send(*connection, request, *reply);
  dispatcher_.submit(job_for(connection, std::move(request)));
}

Job Front::job_for(const ClientConnection& connection, Request request) {
  Job job{.request = std::move(request),
          .finish = [this, connection](Job& done, const Reply& result) { finish(connection, done, result); }};
  // What a node has sent is stored even if the node does not wait for the reply.
  if (job.request.method != "PUT") job.abandoned = [connection] { return connection->client_has_gone(); };
  if (route_named(job.request.route).lane != Lane::Queries) return job;
  // During a restart agents wait for the requests under way, so a long query is not waited for.
  job.abandoned = [this, connection] {
    constexpr double kPatienceSeconds = 5;
    return connection->client_has_gone() || (drain_deadline_ && monotonic_seconds() > drain_began_ + kPatienceSeconds);
  };
  job.on_piece = std::bind_front(&Connection::send_piece, connection);
  // On one machine, compressing takes longer than sending.
  if (is_loopback_name(connection->address())) job.request.accepts_gzip = false;
  return job;
}

/// Only queries, and from anyone but a page of another site.
std::optional<Reply> Front::admit_plain(const Connection& connection, Request& request) const {
  require_own_site(connection, &is_loopback_name);
  const std::string from = connection.web_headers().fetch_site;
  if (from == "cross-site" || from == "same-site") throw http_error(403, "a page of another site may not ask this");
  const Route* route = route_at(request.path);
  if (route == nullptr || route->lane != Lane::Queries) {
    throw http_error(403, "this port only answers queries; the rest needs TLS and a certificate");
  }
  require_uncompressed(request);
  request.route = route_for(request.method, request.path).name;
  return std::nullopt;
}

std::optional<Reply> Front::admit_to_console(const Connection& connection, Request& request) {
  return admit_console_request(
      connection, request, [&](std::string_view host) { return tls_.is_own_name(host); },
      [&](std::string_view token) { return tokens_.accepts(token); });
}

/// The reply, unless the request is one for a worker.
std::optional<Reply> Front::admit(Connection& connection, Request& request) {
  request.path = decoded_path(request.path);
  if (!connection.is_encrypted()) return admit_plain(connection, request);
  connection.identify(request);
  if (configuration_.serves_console && is_console_path(request.path)) return admit_to_console(connection, request);
  const Fields query = fields_for_rules(request);
  if (!authorized(connection, request, query)) {
    // Agents and their users know this line.
    return text_reply(403, fmt::format("Forbidden request: {} (method :{}). The server's log says why.", request.path,
                                       ascii_lower(request.method)));
  }
  if (request.from_module_code) {
    request.client.clear();
    request.certificate.clear();
    request.administers = false;
  }
  const Route& route = route_for(request.method, request.path);
  // puppetserver gzips its commands, and the worker unpacks them.
  if (route.access.audience != Audience::Commanders || request.content_encoding != "gzip")
    require_uncompressed(request);
  request.route = route.name;
  request.key = request.path.substr(route.path.size());
  // The rules read `a//b` as `a/b`, so they would let `web1` act as a node named `/web1`.
  if (is_about_one_node(route.lane) && contains(request.key, "/")) throw http_error(400, "a node's name has no slash");
  if (route.environment != EnvironmentUse::None) request.environment = environment_of(request, route, query);
  return route.serve_in_front != nullptr ? route.serve_in_front(*this, request) : runs_.admit(request, query);
}

std::string Front::environment_of(const Request& request, const Route& route, const Fields& query) const {
  std::string name = query.get("environment");
  if (name.empty()) throw http_error(400, "the request must name an environment");
  if (!is_environment_name(name))
    throw http_error(400, "an environment's name has only letters, digits and underscores");
  if (route.environment == EnvironmentUse::Named || environment_exists(configuration_.settings, name)) return name;
  // A run keeps the files of an environment that has been removed. It would take a 404 for an absent file.
  if (route.lane == Lane::Files && !lists_plugin_mount(request) && runs_.is_running(request.client, name)) return name;
  if (route.environment == EnvironmentUse::Lenient) return configuration_.settings.string("environment");
  // Agents recognise these words.
  throw http_error(404, fmt::format("Could not find environment '{}'", name));
}

bool Front::authorized(const Connection& connection, const Request& request, const Fields& query) const {
  std::string reason;
  if (const Route* route = route_at(request.path);
      route != nullptr && route->access.audience == Audience::Allowlisted) {
    if (is_allowlisted(configuration_.query_allowlist, request.client)) return true;
    reason = "it is not in query_allowlist";
  } else if (route != nullptr && route->access.audience == Audience::Commanders) {
    const bool listed = is_allowlisted(configuration_.command_allowlist, request.client);
    if (listed && !request.from_module_code) return true;
    reason = listed ? "module code cannot act with a server's certificate" : "it is not in command_allowlist";
  } else {
    const AccessRules::Verdict verdict = configuration_.access.decide(
        request.method, request.path, query, request.from_module_code ? Client() : connection.client());
    if (verdict.allowed) return true;
    reason = verdict.rule.empty()
                 ? fmt::format("nothing in {} allows it", configuration_.access.origin())
                 : fmt::format("the rule '{}' in {} says so", verdict.rule, configuration_.access.origin());
    if (request.from_module_code) reason = "module code cannot act with a server's certificate";
  }
  log::warning(fmt::format("Forbidden request: {} {} from {} at {}: {}", request.method, request.path,
                           request.client.empty() ? "a client with no certificate" : request.client,
                           connection.address(), reason));
  return false;
}

void Front::finish(const ClientConnection& connection, Job& job, const Reply& reply) {
  if (!is_permitted_reply(job.request, reply)) {
    const std::string message = fmt::format("the worker for {} asked for more than it may have", job.request.path);
    log::error(message);
    return send(*connection, job.request, error_reply(job.request.path, 500, message));
  }
  Descriptor file = reply.file.empty() ? Descriptor() : open_replied_file(reply);
  if (reply.kind == Reply::Kind::Answer && (file || reply.file.empty()) && runs_.conclude(job.request, reply)) {
    return send(*connection, job.request, reply, std::move(file));
  }
  if (job.attempts >= kMostTries) {
    const std::string message =
        fmt::format("the file or the node's environment changed on each of {} tries", kMostTries);
    return send(*connection, job.request, error_reply(job.request.path, 503, message));
  }
  Job next{job.request, job.finish, job.abandoned, job.attempts, job.on_piece};
  if (reply.kind == Reply::Kind::Forward) {
    next.request.route = reply.route;
    next.request.environment = reply.environment;
    next.request.forwarded = true;
    next.request.version.clear();
    next.request.superseded = false;
  }
  if (reply.kind == Reply::Kind::Forward && reply.status != 0) {
    runs_.conclude(job.request, reply);
    job.request.body.clear();
    next.finish = [this, connection, first = job.request, reply](Job& done, const Reply& outcome) {
      if (outcome.status == 503)
        log::error(fmt::format("No worker was free for the {} of {}", done.request.route, first.path));
      send(*connection, first, reply);
    };
  }
  dispatcher_.submit(std::move(next));
}

void Front::send(Connection& connection, const Request& request, const Reply& reply, Descriptor file) {
  const double seconds = monotonic_seconds() - request.arrived;
  requests_[request.route.empty() ? "none" : request.route].add(reply.status, seconds);
  const uint64_t bytes = file ? reply.file_stamp.size : connection.bytes_in_pieces() + reply.body.size();
  access_log_.write(connection, request, reply.status, bytes, seconds);
  connection.answer(reply, std::move(file));
}

size_t Front::connection_count() const {
  return http_.connection_count() + (plain_http_ ? plain_http_->connection_count() : 0);
}

void Front::start_accepting() {
  http_.start();
  if (plain_http_) plain_http_->start();
}

void Front::tick() {
  constexpr double kUsualPeriod = 0.25;
  constexpr double kEagerPeriod = 0.01;
  ticker_.after(started_ && !drain_deadline_ ? kUsualPeriod : kEagerPeriod);
  access_log_.follow_rotation();
  if (drain_deadline_) {
    const size_t open = connection_count();
    if (open > 0 && monotonic_seconds() < *drain_deadline_) return;
    if (open > 0) log::warning(fmt::format("Giving up on {} connections", open));
    finish_draining();
    return;
  }
  periodic_tasks_.run_due();
  runs_.expire();
  if (started_ || !periodic_tasks_.ready_for_clients()) return;
  started_ = true;
  start_accepting();
  if (plain_http_) log::notice(fmt::format("Answering queries at http://{}", address_of_socket(plain_listener_)));
  log::notice(fmt::format("Listening on {} as {}, with {}", address_of_socket(listener_),
                          configuration_.settings.string("certname"), configuration_.access.origin()));
  on_ready_();
}

/// The files may have been edited again since the signal came.
void Front::finish_draining() {
  if (!restart_ || fork_server_died_ || can_restart()) {
    event_base_loopbreak(loop_);
    return;
  }
  restart_ = false;
  drain_deadline_.reset();
  if (started_) start_accepting();
}

/// A mistake in the new files must not stop a running server.
bool Front::can_restart() const {
  try {
    check_restart_();
    return true;
  } catch (const Error& error) {
    log::diagnostic(error, "Not restarting");
    return false;
  }
}

void Front::stop(bool restart) {
  const bool asked_twice = is_stopping();
  restart_ = restart;
  log::notice(restart ? "Restarting once the requests under way are answered"
                      : "Stopping once the requests under way are answered");
  drain_deadline_ =
      asked_twice ? 0 : monotonic_seconds() + configuration_.limits.seconds + configuration_.request_timeout;
  drain_began_ = monotonic_seconds();
  http_.drain();
  if (plain_http_) plain_http_->drain();
  // On a restart new clients wait for the next server. Otherwise they are refused, and can try another at once.
  if (!restart) {
    listener_ = Descriptor();
    plain_listener_ = Descriptor();
  }
  ticker_.after(0);
}

}  // namespace bunraku::server
