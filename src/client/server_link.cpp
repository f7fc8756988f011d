#include "client/server_link.h"

#include <algorithm>

#include "client/srv_records.h"
#include "engine/signals.h"
#include "environment/settings.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku::remote {
namespace {

struct ServiceSettings {
  std::string_view host;
  std::string_view port;
  std::string_view srv_name;
};

constexpr std::array<ServiceSettings, 3> kServices{{{"server", "serverport", "_x-puppet"},
                                                    {"ca_server", "ca_port", "_x-puppet-ca"},
                                                    {"report_server", "report_port", "_x-puppet-report"}}};

/// The items of a setting such as `server_list`, each with its colons put back.
std::vector<std::string> whole_pairs(const Settings& settings, std::string_view name) {
  std::vector<std::string> items;
  const Value pairs = settings.value(name);
  for (const Value& pair : pairs.as_array()) items.push_back(join(strings_of(pair.as_array(), ruby_to_s), ":"));
  return items;
}

/// Nothing unless the server is busy and says for how long.
std::optional<int64_t> seconds_to_wait(const HttpReply& reply) {
  constexpr int kTooManyRequests = 429;
  constexpr int kUnavailable = 503;
  return reply.status == kTooManyRequests || reply.status == kUnavailable ? reply.retry_after() : std::nullopt;
}

std::optional<std::string> redirection(const HttpReply& reply, const std::string& from) {
  constexpr std::array kRedirects{301, 302, 307, 308};
  constexpr std::string_view kSecure = "https://";
  if (!contains(kRedirects, reply.status)) return std::nullopt;
  std::string target = reply.header("location");
  if (target.starts_with('/')) target.insert(0, from.substr(0, from.find('/', kSecure.size())));
  if (!target.starts_with(kSecure)) {
    throw Error("redirect-insecure", "the server redirects to '{}', which is no https address",
                url_for_display(target));
  }
  const size_t query = from.find('?');
  return contains(target, "?") || query == std::string::npos ? target : target + from.substr(query);
}

}  // namespace

Error server_error(const HttpReply& reply) {
  constexpr size_t kLongestShown = 8192;
  std::string said(trim(std::string_view(reply.body).substr(0, kLongestShown)));
  try {
    const Value body = parse_json(reply.body);
    if (body.is_hash() && body.as_hash().contains("message")) said = ruby_to_s(body.as_hash().get("message"));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the CA and proxies answer in plain text.
  }
  return Error("server-error", "Error {} on SERVER: {}", reply.status, said.empty() ? "no reason is given" : said);
}

std::string server_address(std::string_view host, int64_t usual_port) {
  const auto allowed = [](char c) { return is_word(c) || contains(".-:[]", {&c, 1}); };
  if (host.empty() || !std::all_of(host.begin(), host.end(), allowed)) {
    throw Error("server-name", "'{}' cannot be the name of a server", host);
  }
  const auto colons = std::count(host.begin(), host.end(), ':');
  if (colons > 1 && !host.starts_with('[')) return fmt::format("[{}]:{}", host, usual_port);
  return colons == 0 || host.ends_with(']') ? fmt::format("{}:{}", host, usual_port) : std::string(host);
}

const std::string& ServerLink::address(Service service) {
  std::string& chosen = chosen_.at(static_cast<size_t>(service));
  if (chosen.empty()) chosen = choose(service);
  return chosen;
}

std::string ServerLink::choose(Service service) {
  const ServiceSettings& names = kServices.at(static_cast<size_t>(service));
  if (settings_.boolean("use_srv_records")) {
    std::vector<std::string> servers = find_srv_servers(names.srv_name, settings_.string("srv_domain"));
    if (servers.empty()) servers = find_srv_servers(kServices[0].srv_name, settings_.string("srv_domain"));
    if (const auto found = first_that_is_up(servers, "the SRV records")) return *found;
  }
  std::vector<std::string> servers = whole_pairs(settings_, "server_list");
  if (servers.empty() || (service != Service::Catalogs && settings_.given(names.host))) {
    if (settings_.string(names.host).empty()) {
      throw Error("server-unset", "no server is named: set server in puppet.conf, or give --server");
    }
    return server_address(settings_.string(names.host), settings_.integer(names.port));
  }
  if (service != Service::Catalogs) return address(Service::Catalogs);
  for (std::string& server : servers) server = server_address(server, settings_.integer("serverport"));
  if (const auto found = first_that_is_up(servers, "server_list setting")) return *found;
  chosen_[0] = servers.front();
  throw Error("server-list-down", "Could not select a functional puppet server from server_list: '{}'",
              join(whole_pairs(settings_, "server_list"), ","));
}

std::optional<std::string> ServerLink::first_that_is_up(const std::vector<std::string>& servers,
                                                        std::string_view origin) {
  for (const std::string& server : servers) {
    try {
      HttpReply reply = client_.send(request_for({.path = "/status/v1/simple/server", .accept = "*/*"}, server));
      // That is the route's name before Puppet 7.
      if (reply.status == kNotFound) {
        reply = client_.send(request_for({.path = "/status/v1/simple/master", .accept = "*/*"}, server));
      }
      if (reply.successful()) return server;
      log::warning(fmt::format("Puppet server {} is unavailable: {}", server, server_error(reply).message()));
    } catch (const Error& error) {
      log::warning(fmt::format("Unable to connect to server from {}: {}", origin, error.message()));
    }
  }
  return std::nullopt;
}

HttpRequest ServerLink::request_for(const ApiCall& call, const std::string& server) const {
  HttpRequest request{
      .method = call.method,
      .url = fmt::format("https://{}{}{}{}", server, percent_encode(call.path, "/"), call.query.empty() ? "" : "?",
                         encode_fields(call.query)),
      .headers = {{"Accept", std::string(call.accept)}, {"X-Puppet-Version", std::string(settings_.puppet_version())}},
      .body = call.body,
      .follow_redirects = false,
      .compressed = contains(call.accept, "json")};
  if (!call.content_type.empty()) request.headers.emplace_back("Content-Type", call.content_type);
  for (const std::string& header : whole_pairs(settings_, "http_extra_headers")) {
    const std::string name = header.substr(0, header.find(':'));
    const auto is_same = [&](const auto& other) { return equals_ignoring_case(other.first, name); };
    if (name.size() + 1 >= header.size() || std::any_of(request.headers.begin(), request.headers.end(), is_same)) {
      continue;
    }
    request.headers.emplace_back(name, header.substr(name.size() + 1));
  }
  return request;
}

HttpReply ServerLink::exchange(const ApiCall& call, FunctionRef<HttpReply(const HttpRequest&)> transport) {
  constexpr int kMostRedirects = 10;
  constexpr int kMostWaits = 100;
  HttpRequest request = request_for(call, call.address.empty() ? address(call.service) : call.address);
  for (int redirects = 0, waits = 0;;) {
    HttpReply reply = transport(request);
    log::debug(fmt::format("HTTP {} {} returned {}", request.method, request.url, reply.status));
    if (std::optional<std::string> target = redirection(reply, request.url)) {
      if (++redirects > kMostRedirects) throw Error("redirect-loop", "the server redirects {} without end", call.path);
      request.url = std::move(*target);
      continue;
    }
    const std::optional<int64_t> asked = seconds_to_wait(reply);
    if (!asked || ++waits > kMostWaits || engine::stop_requested()) return reply;
    const int64_t seconds = std::min(*asked, settings_.integer("runinterval"));
    log::warning(fmt::format("The server is busy ({}); trying again in {} seconds", reply.status, seconds));
    engine::pause_for(static_cast<double>(seconds));
  }
}

HttpReply ServerLink::send(const ApiCall& call) {
  return exchange(call, [&](const HttpRequest& request) { return client_.send(request); });
}

std::string ServerLink::fetch(const ApiCall& call) {
  HttpReply reply = send(call);
  if (!reply.successful()) throw server_error(reply);
  return std::move(reply.body);
}

void ServerLink::put(std::string_view route, std::string_view node, const std::string& environment,
                     std::string_view json) {
  fetch({.method = "PUT",
         .path = fmt::format("/puppet/v3/{}/{}", route, node),
         .query = {{"environment", environment}},
         .content_type = "application/json",
         .body = json,
         .service = route == "report" ? Service::Reports : Service::Catalogs});
}

void ServerLink::download(const ApiCall& call, FunctionRef<void(std::string_view)> sink) {
  const HttpReply reply = exchange(call, [&](const HttpRequest& request) { return client_.download(request, sink); });
  if (!reply.successful()) throw server_error(reply);
}

}  // namespace bunraku::remote
