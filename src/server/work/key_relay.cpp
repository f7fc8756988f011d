#include "server/work/key_relay.h"

#include "environment/settings.h"
#include "server/work/report_processors.h"
#include "store/puppetdb/client.h"
#include "store/puppetdb/puppetdb_store.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

enum class RelayTarget : uint8_t { Puppetdb, ReportUrl };

bool posts_reports(const Settings& settings) { return contains(settings.list("reports"), "http"); }

}  // namespace

bool needs_key_relay(const Settings& settings, Lane lane) {
  if (uses_keys(lane) || lane == Lane::Files) return false;
  return has_puppetdb(settings) || (lane == Lane::Processors && posts_reports(settings));
}

void serve_key_relay(const Configuration& configuration, Descriptor socket) {
  const Settings& settings = configuration.settings;
  FrameChannel channel(std::move(socket), configuration.largest_message());
  std::optional<PuppetdbClient> puppetdb;
  while (const std::optional<std::string> request = channel.receive()) {
    channel.send_result([&] {
      Unpacker in(*request);
      if (in.get<RelayTarget>() == RelayTarget::ReportUrl) {
        if (!posts_reports(settings)) throw Error("relay-failed", "the setting reports does not have http");
        post_report(configuration, in.get<std::string>());
        return std::string();
      }
      if (!puppetdb) puppetdb.emplace(settings, PuppetdbConfig::read(puppetdb_config_path(settings)));
      const auto [server, path] = in.get<std::pair<std::string, std::string>>();
      const HttpReply reply = puppetdb->post_for_another(server, path, in.text());
      return packed(reply.status, reply.body);
    });
  }
}

HttpReply KeyRelay::post_to_puppetdb(const std::string& server, std::string_view path, std::string_view body) const {
  HttpReply reply;
  Unpacker(exchange(packed(RelayTarget::Puppetdb, server, path, body))).read(reply.status, reply.body);
  return reply;
}

void KeyRelay::post_report(std::string_view yaml) const { exchange(packed(RelayTarget::ReportUrl, yaml)); }

std::string KeyRelay::exchange(std::string_view request) const {
  channel_.send(request);
  if (std::optional<std::string> reply = channel_.receive()) return std::move(*reply);
  throw Error("relay-failed", "the process that holds the server's key has ended");
}

}  // namespace bunraku::server
