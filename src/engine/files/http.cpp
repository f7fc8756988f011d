#include "engine/files/http.h"

#include "environment/settings.h"
#include "http/http_client.h"
#include "http/url.h"
#include "support/error.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// As in Puppet, a web server may also have its certificate from the site's CA, or ask for this machine's.
HttpReply with_either_trust(const Settings& settings, FunctionRef<HttpReply(HttpClient&)> exchange,
                            const bool& has_begun = false) {
  try {
    HttpClient client(settings);
    return exchange(client);
  } catch (const Error& error) {
    if (error.name() != errors::kHttpTls || has_begun || !is_file(settings.string("localcacert"))) throw;
    TlsFiles tls = TlsFiles::of_site(settings);
    if (is_file(settings.string("hostcert")) && is_file(settings.string("hostprivkey"))) {
      tls = tls.with_own_certificate(settings);
    }
    HttpClient client(settings, std::move(tls));
    return exchange(client);
  }
}

}  // namespace

std::optional<StringMap<std::string>> fetch_headers(const Settings& settings, const std::string& url) {
  constexpr int kForbidden = 403;
  constexpr int kMethodNotAllowed = 405;
  const std::string address = replace_all(url, " ", "%20");
  HttpReply reply = with_either_trust(settings, [&](HttpClient& client) {
    HttpReply head = client.peek({.method = "HEAD", .url = address});
    if (head.status != kForbidden && head.status != kMethodNotAllowed) return head;
    // A signed link may be good only for GET.
    return client.peek({.url = address, .headers = {{"Range", "bytes=0-0"}}});
  });
  return reply.successful() ? std::optional(std::move(reply.headers)) : std::nullopt;
}

void fetch_body(const Settings& settings, const std::string& url, ByteSink sink) {
  bool has_begun = false;
  const auto pass_on = [&](std::string_view piece) {
    has_begun = true;
    sink(piece);
  };
  const HttpReply reply = with_either_trust(
      settings, [&](HttpClient& client) { return client.download({.url = replace_all(url, " ", "%20")}, pass_on); },
      has_begun);
  if (!reply.successful()) {
    throw Error(errors::kHttpFailed, "cannot fetch {}: the server answered {}", url_for_display(url), reply.status);
  }
}

}  // namespace bunraku::engine
