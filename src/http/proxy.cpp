#include "http/proxy.h"

#include <fmt/core.h>

#include <algorithm>

#include "environment/settings.h"
#include "http/url.h"
#include "support/process.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku {
namespace {

std::optional<std::string> proxy_variable(const std::string& name) {
  const std::optional<std::string> lower = environment_variable(name);
  return lower ? lower : environment_variable(ascii_upper(name));
}

std::string proxy_setting(const Settings& settings, std::string_view name) {
  const std::string value = settings.string(name);
  return value == "none" ? "" : value;
}

/// An entry is the end of a host's name, in which `*` is anything, and perhaps a port.
bool entry_covers(std::string_view entry, const UrlOrigin& target) {
  const bool bare_ipv6 = !entry.starts_with('[') && std::count(entry.begin(), entry.end(), ':') > 1;
  if (bare_ipv6) return target.host == fmt::format("[{}]", entry);
  const bool has_port = contains(entry, ":") && !entry.ends_with(']');
  const std::string pattern = replace_all(Regex::escape(ascii_lower(entry)), "\\*", ".*") + "\\z";
  return Regex::get(pattern).matches(has_port ? fmt::format("{}:{}", target.host, target.port) : target.host);
}

bool bypasses_proxy(const Settings& settings, std::string_view url) {
  const std::string list = proxy_variable("no_proxy").value_or(proxy_setting(settings, "no_proxy"));
  const UrlOrigin target = UrlOrigin::of(url);
  const std::vector<std::string_view> entries = split(list, ",");
  return std::ranges::any_of(
      entries, [&](std::string_view entry) { return !trim(entry).empty() && entry_covers(trim(entry), target); });
}

/// "user:password@", or nothing. Each part that the variable lacks comes from its setting.
std::string proxy_credentials(const Settings& settings, const std::string& from_variable) {
  if (contains(from_variable, ":")) return from_variable + "@";
  const std::string user = percent_encode(proxy_setting(settings, "http_proxy_user"));
  if (user.empty()) return from_variable.empty() ? "" : from_variable + "@";
  return fmt::format("{}:{}@", from_variable.empty() ? user : from_variable,
                     percent_encode(proxy_setting(settings, "http_proxy_password")));
}

}  // namespace

std::string configured_proxy(const Settings& settings) {
  UrlOrigin proxy = UrlOrigin::of(proxy_variable("http_proxy").value_or(""));
  if (proxy.host.empty()) proxy = {.host = proxy_setting(settings, "http_proxy_host")};
  if (proxy.host.empty()) return "";
  if (proxy.port.empty()) proxy.port = settings.string("http_proxy_port");
  return fmt::format("http://{}{}:{}", proxy_credentials(settings, proxy.credentials), proxy.host, proxy.port);
}

std::string choose_proxy(const Settings& settings, std::string_view url, const std::string& given) {
  if (given == kNoProxy) return "";
  std::string proxy = given.empty() ? configured_proxy(settings) : given;
  return proxy.empty() || bypasses_proxy(settings, url) ? "" : proxy;
}

}  // namespace bunraku
