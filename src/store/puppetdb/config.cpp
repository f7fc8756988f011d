#include "store/puppetdb/config.h"

#include <algorithm>

#include "http/url.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/number_text.h"
#include "support/saved_text.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr const char* kConfigFault = "puppetdb-config";

bool is_loopback_authority(std::string_view authority) {
  const std::string_view host = authority.ends_with("]") ? authority : authority.substr(0, authority.rfind(':'));
  return !contains(authority, "@") && (host == "localhost" || host == "127.0.0.1" || host == "[::1]");
}

std::string checked_server_url(std::string_view url) {
  if (url.ends_with("/")) url.remove_suffix(1);
  const bool secure = url.starts_with("https://");
  const std::string_view authority = without_prefix(url, secure ? "https://" : "http://");
  if (authority.empty() || authority == url || authority.find_first_of("/?# \t") != std::string_view::npos) {
    throw Error(kConfigFault, "'{}' is not of the form https://HOST:PORT", url_for_display(url));
  }
  if (!secure && !is_loopback_authority(authority)) {
    throw Error(kConfigFault, "'{}' must use https, since it is not on this machine", url_for_display(url));
  }
  return std::string(url);
}

std::vector<std::string> server_url_list(std::string_view text) {
  std::vector<std::string> urls;
  for (const std::string_view url : split(text, ",")) {
    if (!trim(url).empty()) urls.push_back(checked_server_url(trim(url)));
  }
  return urls;
}

void take_puppetdb_setting(PuppetdbConfig& config, std::string_view name, std::string_view text) {
  const auto flag = [&] {
    if (text != "true" && text != "false") throw Error(kConfigFault, "{} must be true or false, not '{}'", name, text);
    return text == "true";
  };
  const auto number = [&] {
    const int64_t value = ruby_integer(text, 10).value_or(-1);
    if (value < 0) throw Error(kConfigFault, "{} must be a whole number, not '{}'", name, text);
    return value;
  };
  if (name == "server_urls") config.server_urls = server_url_list(text);
  if (name == "submit_only_server_urls") config.submit_only_server_urls = server_url_list(text);
  if (name == "server_url_timeout") config.server_url_timeout = number();
  if (name == "min_successful_submissions") config.min_successful_submissions = number();
  if (name == "soft_write_failure") config.soft_write_failure = flag();
  if (name == "command_broadcast") config.command_broadcast = flag();
  if (name == "sticky_read_failover") config.sticky_read_failover = flag();
  if (name == "verify_client_certificate") config.verify_client_certificate = flag();
}

/// `section` is that of the line before, and becomes that of this one.
void take_puppetdb_line(PuppetdbConfig& config, std::string_view line, std::string_view& section) {
  if (line.empty() || line.starts_with("#") || line.starts_with(";")) return;
  if (line.starts_with("[") && line.ends_with("]")) {
    section = trim(line.substr(1, line.size() - 2));
    return;
  }
  const size_t equals = line.find('=');
  const std::string_view name = trim(line.substr(0, equals));
  if (equals == std::string_view::npos || name.empty() || !std::all_of(name.begin(), name.end(), is_word)) {
    throw Error(kConfigFault, "this line is neither a [section] nor NAME = VALUE");
  }
  if (section.empty()) throw Error(kConfigFault, "'{}' comes before any section", name).note("put [main] above it");
  if (section != "main") return;
  if (name == "server" || name == "port") {
    log::warning(fmt::format("puppetdb.conf: '{}' is ignored; write server_urls = https://HOST:PORT", name));
  }
  take_puppetdb_setting(config, name, trim(line.substr(equals + 1)));
}

void check_puppetdb_config(const PuppetdbConfig& config, const std::string& path) {
  const auto refuse = [&](std::string_view why) { throw Error(kConfigFault, "{}: {}", path, why); };
  if (config.server_urls.empty()) refuse("server_urls names no server");
  for (const std::string& url : config.submit_only_server_urls) {
    if (std::find(config.server_urls.begin(), config.server_urls.end(), url) == config.server_urls.end()) continue;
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
  const std::string text = read_file_of_lines(path);
  PuppetdbConfig config;
  std::string_view section;
  int number = 0;
  for (const std::string_view line : split(text, "\n")) {
    ++number;
    try {
      take_puppetdb_line(config, trim(line), section);
    } catch (Error& error) {
      throw error.at(location_at_line(path, number));
    }
  }
  check_puppetdb_config(config, path);
  return config;
}

}  // namespace bunraku
