#include "server/work/key_relay.h"

#include <algorithm>

#include "environment/settings.h"
#include "http/url.h"
#include "pki/pki_files.h"
#include "store/puppetdb/client.h"
#include "store/puppetdb/puppetdb_store.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

enum class RelayTarget : uint8_t { Puppetdb, ReportUrl, BeginTransfer, AdvanceTransfer, EndTransfer };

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

/// Whether a server of Puppet's, which knows nothing of `kModuleHeader`, could take `url` for an administrator's route.
bool may_administer(std::string_view url) {
  const std::string_view address = url.substr(0, url.find_first_of("?#")).substr(url.find("://") + 3);
  const std::string path = percent_decode(address.substr(std::min(address.find('/'), address.size())));
  const std::string slashed = replace_all(ascii_lower(path), "\\", "/");
  std::string plain;
  for (std::string_view segment : split(slashed, "/")) {
    segment = segment.substr(0, segment.find(';'));
    if (segment == "." || segment == "..") return true;
    if (!segment.empty()) plain.append(segment).push_back('/');
  }
  return plain.starts_with("puppet-ca/") || plain.starts_with("puppet-admin-api/") || plain.starts_with("pdb/admin/") ||
         plain.starts_with("puppet/v4/");
}

/// The worker is not trusted, so all that keeps its request from the server's rights is done here. Our own servers
/// know the header, under whatever name or path they are reached.
ModuleRequest guarded_module_request(ModuleRequest request) {
  if (!request.url.starts_with("https://") || UrlOrigin::of(request.url).host.empty() || may_administer(request.url)) {
    throw Error("relay-refused", "module code may not use the server's certificate for {}",
                url_for_display(request.url))
        .note(
            "the routes of a CA and of an administrator are closed to it, as are /puppet/v4 and a path with . or .. in "
            "it");
  }
  request.headers.emplace(request.headers.begin(), kModuleHeader, "true");
  return request;
}

std::string serve_transfer(ModuleHttp& transfers, RelayTarget step, Unpacker& in) {
  if (step == RelayTarget::BeginTransfer) {
    ModuleRequest request;
    in.read(request.members());
    return packed(transfers.begin(guarded_module_request(std::move(request))));
  }
  if (step == RelayTarget::AdvanceTransfer) return packed(transfers.advance(in.get<int64_t>()).members());
  transfers.end(in.get<int64_t>());
  return {};
}

}  // namespace

bool needs_key_relay(const Settings& settings, Lane lane) {
  if (uses_keys(lane) || lane == Lane::Files) return false;
  return serves_one_environment(lane) || has_puppetdb(settings);
}

void serve_key_relay(const Configuration& configuration, Descriptor socket) {
  const Settings& settings = configuration.settings;
  FrameChannel channel(std::move(socket), configuration.largest_message());
  std::optional<PuppetdbClient> puppetdb;
  ModuleTransfers transfers(settings);
  while (const std::optional<std::string> request = channel.receive()) {
    channel.send_result([&] {
      Unpacker in(*request);
      const auto target = in.get<RelayTarget>();
      if (target > RelayTarget::ReportUrl) return serve_transfer(transfers, target, in);
      if (target == RelayTarget::ReportUrl) {
        if (!posts_reports(settings)) throw Error("relay-failed", "the setting reports does not have http");
        post_report(configuration, in.get<std::string>());
        return std::string();
      }
      if (!puppetdb) puppetdb.emplace(settings, PuppetdbConfig::read(puppetdb_config_path(settings)));
      const auto [server, path] = in.get<std::pair<std::string, std::string>>();
      const HttpReply reply = puppetdb->post_for_another(server, path, in.text());
      return packed(reply.status, reply.body, reply.header("content-type"), reply.header("x-records"));
    });
  }
}

HttpReply KeyRelay::post_to_puppetdb(const std::string& server, std::string_view path, std::string_view body) const {
  HttpReply reply;
  std::string type;
  std::string total;
  Unpacker(exchange(packed(RelayTarget::Puppetdb, server, path, body))).read(reply.status, reply.body, type, total);
  reply.headers = {{"content-type", type}, {"x-records", total}};
  return reply;
}

void KeyRelay::post_report(std::string_view yaml) const { exchange(packed(RelayTarget::ReportUrl, yaml)); }

int64_t KeyRelay::begin(ModuleRequest request) {
  return Unpacker(exchange(packed(RelayTarget::BeginTransfer, request.members()))).get<int64_t>();
}

HttpProgress KeyRelay::advance(int64_t transfer) {
  HttpProgress progress;
  Unpacker(exchange(packed(RelayTarget::AdvanceTransfer, transfer))).read(progress.members());
  return progress;
}

void KeyRelay::end(int64_t transfer) { exchange(packed(RelayTarget::EndTransfer, transfer)); }

std::string KeyRelay::exchange(std::string_view request) const {
  channel_.send(request);
  if (std::optional<std::string> reply = channel_.receive()) return std::move(*reply);
  throw Error("relay-failed", "the process that holds the server's key has ended");
}

}  // namespace bunraku::server
