#pragma once

#include <string>
#include <string_view>

namespace bunraku {

class Settings;

/// As the `given` proxy, asks for none at all.
constexpr std::string_view kNoProxy = "none";

/// The URL of the proxy for a request to `url`, or an empty string for none, by Puppet's rules: `http_proxy` in the
/// environment beats the `http_proxy_` settings and serves for https too, and likewise `no_proxy` beats its setting.
/// A proxy that is `given` beats both, but not `no_proxy`.
std::string choose_proxy(const Settings& settings, std::string_view url, const std::string& given = "");
/// The same, whatever `no_proxy` says.
std::string configured_proxy(const Settings& settings);

}  // namespace bunraku
