#include "engine/files/http.h"

#include "support/error.h"
#include "support/text.h"
#include "wire/http_client.h"
#include "wire/url.h"

namespace bunraku::engine {

std::optional<StringMap<std::string>> fetch_headers(const Settings& settings, const std::string& url) {
  constexpr int kForbidden = 403;
  constexpr int kMethodNotAllowed = 405;
  HttpClient client(settings);
  const std::string address = replace_all(url, " ", "%20");
  HttpReply reply = client.peek({.method = "HEAD", .url = address});
  if (reply.status == kForbidden || reply.status == kMethodNotAllowed) {
    // A signed link may be good only for GET.
    reply = client.peek({.url = address, .headers = {{"Range", "bytes=0-0"}}});
  }
  return reply.successful() ? std::optional(std::move(reply.headers)) : std::nullopt;
}

void fetch_body(const Settings& settings, const std::string& url, ByteSink sink) {
  const HttpReply reply = HttpClient(settings).download({.url = replace_all(url, " ", "%20")}, sink);
  if (!reply.successful()) {
    throw Error("http-failed", "cannot fetch {}: the server answered {}", url_for_display(url), reply.status);
  }
}

}  // namespace bunraku::engine
