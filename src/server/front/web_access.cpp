#include "server/front/web_access.h"

#include "console/console.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

std::string_view bearer_token(std::string_view authorization) {
  constexpr std::string_view kScheme = "Bearer ";
  const bool is_bearer = equals_ignoring_case(authorization.substr(0, kScheme.size()), kScheme);
  return is_bearer ? trim(authorization.substr(kScheme.size())) : "";
}

}  // namespace

void require_own_site(const Connection& connection, TextTest is_own_name) {
  const WebHeaders headers = connection.web_headers();
  const UrlOrigin site = UrlOrigin::of((connection.is_encrypted() ? "https://" : "http://") + headers.host);
  if (headers.host.find_first_of("@/?#") != std::string::npos || !is_own_name(site.host)) {
    throw http_error(403, connection.is_encrypted() ? "the Host must be a name in the server's certificate"
                                                    : "the Host must be localhost or 127.0.0.1");
  }
  if (!headers.origin.empty() && !UrlOrigin::of(headers.origin).is_same_server(site)) {
    throw http_error(403, "a page of another site may not ask this");
  }
}

bool is_console_path(std::string_view path) {
  return path == "/" || path == "/console" || path.starts_with(console::kRoot);
}

std::optional<Reply> admit_console_request(const Connection& connection, Request& request, TextTest is_own_name,
                                           TextTest is_valid_token) {
  request.route = "console";
  require_own_site(connection, is_own_name);
  if (!is_console_path(request.path)) throw http_error(404, fmt::format("the console is at {}", console::kRoot));
  if (request.method != "GET" && request.method != "HEAD") {
    Reply refusal = text_reply(405, "the console only reads");
    refusal.headers.emplace_back("Allow", "GET, HEAD");
    return refusal;
  }
  if (!request.path.starts_with(console::kRoot)) {
    return Reply{.status = 302, .headers = {{"Location", std::string(console::kRoot)}}};
  }
  const std::string authorization = connection.web_headers().authorization;
  const std::string_view token = bearer_token(authorization);
  request.has_token = !token.empty() && is_valid_token(token);
  request.body.clear();
  return std::nullopt;
}

}  // namespace bunraku::server
