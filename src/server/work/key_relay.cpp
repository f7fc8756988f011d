#include "server/work/key_relay.h"

#include <algorithm>

#include "environment/settings.h"
#include "server/packing.h"
#include "server/work/report_processors.h"
#include "store/puppetdb/client.h"
#include "store/puppetdb/puppetdb_store.h"

namespace bunraku::server {
namespace {

// A failure has no HTTP status, and its message is the reply's body.
constexpr int kRelayGotNoReply = -1;
constexpr int kRelayFailed = -2;

bool posts_reports(const Settings& settings) {
  const std::vector<std::string> names = settings.list("reports");
  return std::find(names.begin(), names.end(), "http") != names.end();
}

class RelayedRequests {
 public:
  explicit RelayedRequests(const Configuration& configuration) : configuration_(configuration) {}

  Reply answer(const Request& request) {
    try {
      if (request.route == "puppetdb") return to_puppetdb(request);
      if (!posts_reports(configuration_.settings)) throw refusal(403, "the setting reports does not have http");
      post_report(configuration_, request.body);
      return {};
    } catch (const Error& error) {
      return {.status = error.name().starts_with("http-") ? kRelayGotNoReply : kRelayFailed, .body = error.summary()};
    }
  }

 private:
  Reply to_puppetdb(const Request& request) {
    const Settings& settings = configuration_.settings;
    if (!puppetdb_) puppetdb_.emplace(settings, PuppetdbConfig::read(puppetdb_config_path(settings)));
    HttpReply reply = puppetdb_->post_for_another(request.key, request.path, request.body);
    return {.status = reply.status, .body = std::move(reply.body)};
  }

  const Configuration& configuration_;
  std::optional<PuppetdbClient> puppetdb_;
};

}  // namespace

bool needs_key_relay(const Settings& settings, Lane lane) {
  if (uses_keys(lane) || lane == Lane::Files) return false;
  return has_puppetdb(settings) || (lane == Lane::Processors && posts_reports(settings));
}

void serve_key_relay(const Configuration& configuration, int socket) {
  RelayedRequests requests(configuration);
  while (const std::optional<std::string> bytes = receive_message(socket)) {
    write_all(socket, encode(requests.answer(decode_request(*bytes))), "to a worker");
  }
}

HttpReply KeyRelay::post_to_puppetdb(const std::string& server, std::string_view path, std::string_view body) const {
  Reply reply = exchange({.path = std::string(path), .body = std::string(body), .route = "puppetdb", .key = server});
  return {.status = reply.status, .body = std::move(reply.body)};
}

void KeyRelay::post_report(std::string yaml) const { exchange({.body = std::move(yaml), .route = "report"}); }

Reply KeyRelay::exchange(const Request& request) const {
  write_all(socket_.get(), encode(request), "to the relay");
  const std::optional<std::string> bytes = receive_message(socket_.get());
  if (!bytes) throw Error("relay-failed", "the process that holds the server's key has ended");
  Reply reply = decode_reply(*bytes);
  if (reply.status >= 0) return reply;
  throw Error(reply.status == kRelayGotNoReply ? "http-failed" : "relay-failed", "{}", reply.body);
}

}  // namespace bunraku::server
