#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bunraku {

/// The section [main] of puppetdb.conf, with the defaults of PuppetDB's own client.
struct PuppetdbConfig {
  std::vector<std::string> server_urls = {"https://puppetdb:8081"};  ///< Without a last slash.
  std::vector<std::string> submit_only_server_urls;
  int64_t server_url_timeout = 30;
  int64_t min_successful_submissions = 1;
  bool soft_write_failure = false;
  bool command_broadcast = false;
  bool sticky_read_failover = false;
  bool verify_client_certificate = true;

  /// Unknown settings are ignored. Throws Error "puppetdb-config", with the line where there is one.
  static PuppetdbConfig read(const std::string& path);
};

}  // namespace bunraku
