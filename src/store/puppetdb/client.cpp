#include "store/puppetdb/client.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "environment/settings.h"
#include "http/url.h"
#include "store/query/routes.h"
#include "store/rows.h"
#include "support/error.h"
#include "support/log.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku {
namespace {

constexpr std::string_view kPuppetdbQueryPath = "/pdb/query/v4";
constexpr std::string_view kPuppetdbCommandPath = "/pdb/cmd/v1?";

PuppetdbClient::Delegate& puppetdb_delegate() {
  static PuppetdbClient::Delegate delegate;
  return delegate;
}

TlsFiles puppetdb_tls_files(const Settings& settings, const PuppetdbConfig& config) {
  const TlsFiles files = TlsFiles::of_site(settings);
  return config.verify_client_certificate ? files.with_own_certificate(settings) : files;
}

std::string describe_reply(const std::string& server, const HttpReply& reply) {
  constexpr size_t kMostQuoted = 1000;
  const std::string_view start = std::string_view(reply.body).substr(0, utf8::start_of(reply.body, kMostQuoted));
  return fmt::format("{} answered {}: {}", url_for_display(server), reply.status, storable_text(trim(start)));
}

Error out_of_service(Error error, const std::vector<std::string>& failures) {
  return error.prefix("cannot use PuppetDB").note(join(failures, "\n  "));
}

void warn_of_failover(const std::vector<std::string>& failures) {
  for (const std::string& failure : failures) log::warning("passed over a PuppetDB server: " + failure);
}

/// A path whose steps could lead elsewhere is not one.
bool is_puppetdb_read(std::string_view target) {
  const std::string_view path = target.substr(0, target.find('?'));
  const std::string decoded = percent_decode(path);
  const std::vector<std::string_view> steps = split(decoded, "/");
  return is_query_path(decoded) && path.find_first_of("#;\\") == std::string_view::npos && !contains(steps, "..");
}

/// The path as PuppetDB needs it, with the slashes in a title or in a fact's value escaped.
std::string encoded_read_path(std::string_view path) {
  const size_t kept = path.size() - last_key_in_path(path).size();
  return percent_encode(path.substr(0, kept), "/:=,!") + percent_encode(path.substr(kept));
}

Value rows_in_reply(const std::string& server, const HttpReply& reply) {
  if (!reply.successful()) {
    throw Error(reply.status == 400 ? "query-refused" : "puppetdb-refused", "PuppetDB at {}",
                describe_reply(server, reply));
  }
  // A query that fails midway has a good status and a body that breaks off.
  const Value rows = parse_json(reply.body, "PuppetDB's answer", {.max_nesting = 1000});
  if (rows.is_array() && std::ranges::all_of(rows.as_array(), &Value::is_hash)) return rows;
  throw Error("puppetdb-refused", "the answer from {} is not a list of rows", url_for_display(server));
}

}  // namespace

PuppetdbClient::PuppetdbClient(const Settings& settings, PuppetdbConfig config)
    : settings_(settings), config_(std::move(config)) {}

PuppetdbClient::~PuppetdbClient() { abandon_inherited_connections(); }

void PuppetdbClient::abandon_inherited_connections() {
  // To close them here would end them for the parent too.
  if (std::exchange(process_, getpid()) != getpid()) std::ignore = http_.release();
}

void PuppetdbClient::delegate_to(Delegate delegate) { puppetdb_delegate() = std::move(delegate); }

HttpReply PuppetdbClient::post_for_another(const std::string& server, std::string_view path, std::string_view body) {
  if ((contains(config_.server_urls, server) || contains(config_.submit_only_server_urls, server)) &&
      (is_puppetdb_read(path) || path.starts_with(kPuppetdbCommandPath))) {
    return send(server, path, body);
  }
  throw Error("puppetdb-refused", "only queries and commands are sent, and only to the servers in puppetdb.conf");
}

HttpReply PuppetdbClient::send(const std::string& server, std::string_view path, std::string_view body) {
  if (puppetdb_delegate()) return puppetdb_delegate()(server, path, body);
  abandon_inherited_connections();
  if (!http_) http_ = std::make_unique<HttpClient>(settings_, puppetdb_tls_files(settings_, config_));
  return http_->send({.method = body.empty() ? "GET" : "POST",
                      .url = server + std::string(path),
                      .headers = {{"Content-Type", "application/json; charset=utf-8"}, {"Accept", "application/json"}},
                      .body = body,
                      .follow_redirects = false,
                      .time_limit = static_cast<double>(config_.server_url_timeout)});
}

std::optional<HttpReply> PuppetdbClient::post(const std::string& server, std::string_view path, std::string_view body,
                                              std::vector<std::string>& failures) {
  try {
    HttpReply reply = send(server, path, body);
    // One that is still starting has none of its routes. Its 404 for an unknown node is an answer.
    if (reply.status < 500 && (reply.status != 404 || contains(reply.body, "No information is known"))) return reply;
    failures.push_back(describe_reply(server, reply));
  } catch (const Error& error) {
    if (!error.name().starts_with(errors::kHttpPrefix)) throw;
    failures.push_back(error.message());
  }
  return std::nullopt;
}

Value PuppetdbClient::query(std::string_view text) {
  const auto [server, reply] = ask(kPuppetdbQueryPath, to_json(Value::hash({{"query", Value::string(text)}})));
  return rows_in_reply(server, reply);
}

HttpReply PuppetdbClient::read(const QueryRequest& request) {
  const bool posted = request.method == "POST";
  QueryFields fields = decode_fields(request.fields);
  if (!posted) std::ranges::move(decode_fields(request.body), std::back_inserter(fields));
  const std::string target = encoded_read_path(request.path) + (fields.empty() ? "" : "?" + encode_fields(fields));
  if (!is_puppetdb_read(target)) throw Error("query-request", "a path with .. in it is not sent to PuppetDB");
  return ask(target, posted ? request.body : "").second;
}

std::pair<std::string, HttpReply> PuppetdbClient::ask(std::string_view path, std::string_view body) {
  std::vector<std::string> failures;
  for (size_t tries = 0; tries < config_.server_urls.size(); ++tries) {
    const size_t position = (first_reader_ + tries) % config_.server_urls.size();
    std::optional<HttpReply> reply = post(config_.server_urls[position], path, body, failures);
    if (!reply) continue;
    if (config_.sticky_read_failover) first_reader_ = position;
    warn_of_failover(failures);
    return {config_.server_urls[position], std::move(*reply)};
  }
  throw out_of_service(Error(errors::kStoreUnavailable, "none of its server_urls answered the query"), failures);
}

void PuppetdbClient::deliver(std::string_view path, std::string_view body) {
  std::vector<std::string> servers = config_.server_urls;
  servers.insert(servers.end(), config_.submit_only_server_urls.begin(), config_.submit_only_server_urls.end());
  std::vector<std::string> failures;
  int64_t accepted = 0;
  for (const std::string& server : servers) {
    const std::optional<HttpReply> reply = post(server, path, body, failures);
    if (!reply) continue;
    if (reply->successful()) {
      ++accepted;
      if (!config_.command_broadcast) break;
    } else if (config_.command_broadcast) {
      failures.push_back(describe_reply(server, *reply));
    } else {
      throw Error("puppetdb-refused", "PuppetDB at {}", describe_reply(server, *reply));
    }
  }
  const int64_t needed = std::max<int64_t>(config_.min_successful_submissions, 1);
  if (accepted < needed) {
    throw out_of_service(
        Error(errors::kStoreUnavailable, "{} of its servers took the command, and {} must", accepted, needed),
        failures);
  }
  warn_of_failover(failures);
}

void PuppetdbClient::submit(std::string_view command, int version, const Value& payload) {
  const std::string node = payload.get("certname").string_or();
  const std::string fields = encode_fields({{"command", std::string(command)},
                                            {"version", std::to_string(version)},
                                            {"certname", node},
                                            {"producer-timestamp", payload.get("producer_timestamp").string_or()}});
  try {
    deliver(std::string(kPuppetdbCommandPath) + fields, to_json(payload));
  } catch (Error& error) {
    error.prefix(fmt::format("{} for {}", command, node));
    if (!config_.soft_write_failure) throw;
    log::diagnostic(error);
  }
}

}  // namespace bunraku
