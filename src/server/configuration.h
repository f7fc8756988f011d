#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "server/access/access_rules.h"
#include "server/confinement/account.h"
#include "server/facts_files.h"
#include "support/process_limits.h"
#include "value/value.h"

namespace bunraku {
class Settings;
}

namespace bunraku::server {

/// The settings that the server itself goes by, checked. What they leave open comes from puppetserver's conf.d.
struct Configuration {
  /// Throws Error for a bad value, and for an access rule that cannot be honoured. `given` must outlive it.
  explicit Configuration(const Settings& given);
  /// For `bunraku console`, which reads none of a server's files.
  Configuration(const Settings& given, int console_port);

  const Settings& settings;
  /// False for `bunraku console`. Its workers keep the rights of the user who started it, as any command has them.
  bool is_server = true;
  std::string address;
  int port;
  std::optional<int> plain_port;  ///< For queries in plain HTTP, on loopback.
  bool serves_console = false;
  bool holds_ca = false;
  size_t workers;        ///< How many requests of one kind are served at once.
  size_t queue_limit;    ///< How many more may wait.
  size_t worker_memory;  ///< In bytes. Idle workers make way for new ones when all together have more.
  ProcessLimits limits;  ///< Of a worker, for one request.
  size_t request_limit;  ///< In bytes.
  double request_timeout;
  double run_timeout = 0;
  double query_timeout = 0;
  /// Both or neither. Catalogs are static only with them.
  std::string code_id_command;
  std::string code_content_command;
  std::vector<std::string> query_allowlist;
  std::vector<std::string> command_allowlist;
  AccessRules access;
  FactsFiles facts_files;
  bool hides_keys = false;
  /// Both only for a server that root has started. The first is that of the processes with the keys, unless they stay
  /// root's. The second is that of all other workers.
  std::optional<Account> own_account;
  std::optional<Account> worker_account;

  /// The most that is read from a worker at once: what it can hold, and a program's output.
  size_t largest_message() const;
  /// The files that say whom to trust: the CA's own, or else this machine's copies.
  std::string authorities_file() const;
  std::string revocations_file() const;
};

/// Throws Error unless `text` is a number from 0 to 65535.
int port_number(std::string_view text);
/// Whether a certificate's name is in an allow list, whose items may be globs. An empty name is in none.
bool is_allowlisted(const std::vector<std::string>& list, std::string_view name);

constexpr const char* kLoopbackAddress = "127.0.0.1";

/// Throws Error if the site's PuppetDB stands in for the store. Commands would go to it, and it may be this server.
void require_own_store(const Settings& settings);

bool is_environment_name(std::string_view name);
/// `production` needs no directory.
bool environment_exists(const Settings& settings, std::string_view name);

}  // namespace bunraku::server
