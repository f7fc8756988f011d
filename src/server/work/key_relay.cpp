#include "server/work/key_relay.h"

#include "environment/settings.h"
#include "pki/pki_files.h"
#include "store/puppetdb/client.h"
#include "store/puppetdb/puppetdb_store.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

enum class RelayTarget : uint8_t { Puppetdb, ReportUrl };

bool posts_reports(const Settings& settings) { return contains(settings.list("reports"), "http"); }

void post_report(const Configuration& configuration, std::string_view yaml) {
  const Settings& settings = configuration.settings;
  const HttpRequest request{.method = "POST",
                            .url = settings.string("reporturl"),
                            .headers = {{"Content-Type", "application/x-yaml"}},
                            .body = yaml,
                            .time_limit = configuration.limits.seconds / 2};
  const auto send_trusting = [&](const std::string& authorities) {
    const TlsFiles tls{.authorities = authorities,
                       .certificate = settings.string("hostcert"),
                       .key = settings.string("hostprivkey"),
                       .key_password = pki::key_password(settings)};
    return HttpClient(settings, tls).send(request).status;
  };
  int status = 0;
  try {
    status = send_trusting(configuration.authorities_file());
  } catch (const Error& error) {
    if (error.name() != errors::kHttpTls || !settings.boolean("report_include_system_store")) throw;
    status = send_trusting("");
  }
  if (status / 100 != 2) throw Error("report-refused", "{} answered {}", url_for_display(request.url), status);
}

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
