#include "store/puppetdb/config.h"

#include "environment/ini_file.h"
#include "http/loopback.h"
#include "http/url.h"
#include "support/error.h"
#include "support/file_access.h"
#include "support/log.h"
#include "support/number_text.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr const char* kConfigError = "puppetdb-config";

std::string checked_server_url(std::string_view url) {
  url = without_suffix(url, "/");
  const bool secure = url.starts_with("https://");
  const std::string_view authority = without_prefix(url, secure ? "https://" : "http://");
  if (authority.empty() || authority == url || authority.find_first_of("/?# \t") != std::string_view::npos) {
    throw Error(kConfigError, "'{}' is not of the form https://HOST:PORT", url_for_display(url));
  }
  if (!secure && (contains(authority, "@") || !is_loopback_name(UrlOrigin::of(url).host))) {
    throw Error(kConfigError, "'{}' must use https, since it is not on this machine", url_for_display(url));
  }
  return std::string(url);
}

void take_puppetdb_setting(PuppetdbConfig& config, std::string_view name, std::string_view text) {
  const auto flag = [&] {
    if (text != "true" && text != "false") throw Error(kConfigError, "{} must be true or false, not '{}'", name, text);
    return text == "true";
  };
  const auto number = [&] {
    const int64_t value = ruby_integer(text, 10).value_or(-1);
    if (value < 0) throw Error(kConfigError, "{} must be a whole number, not '{}'", name, text);
    return value;
  };
  const auto urls = [&] { return strings_of(comma_list(text), checked_server_url); };
  if (name == "server" || name == "port") {
    log::warning(fmt::format("puppetdb.conf: '{}' is ignored; write server_urls = https://HOST:PORT", name));
  }
  if (name == "server_urls") config.server_urls = urls();
  if (name == "submit_only_server_urls") config.submit_only_server_urls = urls();
  if (name == "server_url_timeout") config.server_url_timeout = number();
  if (name == "min_successful_submissions") config.min_successful_submissions = number();
  if (name == "soft_write_failure") config.soft_write_failure = flag();
  if (name == "command_broadcast") config.command_broadcast = flag();
  if (name == "sticky_read_failover") config.sticky_read_failover = flag();
  if (name == "verify_client_certificate") config.verify_client_certificate = flag();
}

void check_puppetdb_config(const PuppetdbConfig& config, const std::string& path) {
  const auto refuse = [&](std::string_view why) { throw Error(kConfigError, "{}: {}", path, why); };
  if (config.server_urls.empty()) refuse("server_urls names no server");
  for (const std::string& url : config.submit_only_server_urls) {
    if (!contains(config.server_urls, url)) continue;
    refuse(url_for_display(url) + " is in both server_urls and submit_only_server_urls");
  }
  if (config.min_successful_submissions <= 1) return;
  if (!config.command_broadcast) refuse("min_successful_submissions above 1 needs command_broadcast = true");
  if (config.soft_write_failure) refuse("min_successful_submissions above 1 rules out soft_write_failure");
  if (config.min_successful_submissions > std::ssize(config.server_urls)) {
    refuse("min_successful_submissions is more than the number of server_urls");
  }
}

}  // namespace

PuppetdbConfig PuppetdbConfig::read(const std::string& path) {
  require_readable(path);
  PuppetdbConfig config;
  for (const auto& [section, name, value, location, file_options] :
       IniFile(path, IniFile::Dialect::PuppetDb).entries()) {
    located_at(location, [&] {
      if (section.empty()) throw Error(kConfigError, "'{}' comes before any section", name).note("put [main] above it");
      if (section == "main") take_puppetdb_setting(config, name, value);
    });
  }
  check_puppetdb_config(config, path);
  return config;
}

}  // namespace bunraku
