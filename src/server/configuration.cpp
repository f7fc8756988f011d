#include "server/configuration.h"

#include <unistd.h>

#include <algorithm>

#include "compiler/limits.h"
#include "environment/puppetserver_files.h"
#include "environment/settings.h"
#include "store/puppetdb/puppetdb_store.h"
#include "support/error.h"
#include "support/files.h"
#include "support/glob.h"
#include "support/number_text.h"
#include "support/process.h"
#include "support/text.h"
#include "support/worker_pool.h"
#include "value/display.h"

namespace bunraku::server {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20;

/// The setting if it is given, or else what puppetserver's files say, or else its default.
std::string inherited_setting(const Settings& settings, std::string_view name, std::string_view section,
                              std::string_view key) {
  if (settings.given(name)) return settings.string(name);
  const Value inherited = puppetserver_value(settings, section, key);
  return inherited.is_undef() ? settings.string(name) : display(inherited);
}

int64_t setting_at_least(const Settings& settings, std::string_view name, int64_t least) {
  const int64_t number = settings.integer(name);
  if (number < least) throw Error("setting-invalid", "{} must be at least {}, and is {}", name, least, number);
  return std::min<int64_t>(number, INT32_MAX);
}

int listening_port(const Settings& settings) {
  const std::string text = settings.given("masterport")
                               ? settings.string("serverport")
                               : inherited_setting(settings, "serverport", "webserver", "ssl-port");
  return port_number(text);
}

/// The machine's memory, or the lowest limit of this process's control group and those above it.
size_t usable_memory() {
  auto bytes = static_cast<int64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  const auto read = [](const std::string& path) { return access(path.c_str(), R_OK) == 0 ? read_file(path) : ""; };
  const std::string groups = read("/proc/self/cgroup");
  for (const std::string_view line : split(groups, "\n")) {
    if (!line.starts_with("0::")) continue;
    std::string directory = "/sys/fs/cgroup";
    for (const std::string_view name : split(line.substr(3), "/")) {
      directory.append(name).push_back('/');
      const int64_t limit = leading_integer(read(directory + "memory.max")).value_or(0);
      if (limit > 0) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

AccessRules configured_rules(const Settings& settings) {
  if (settings.given("auth_config")) return AccessRules::from_file(settings, settings.string("auth_config"));
  const std::string own = join_path(settings.string("confdir"), "auth.conf");
  const std::vector<std::string> inherited = puppetserver_files(settings, "authorization");
  // Beside puppetserver's own file, one in the format of Puppet 5 is a leftover that has long had no effect.
  if (is_file(own) && (inherited.empty() || !AccessRules::is_legacy(read_text_file(own)))) {
    return AccessRules::from_file(settings, own);
  }
  if (inherited.size() > 1) {
    throw Error("auth-files-several", "access rules are in several files: {}", join(inherited, ", "))
        .note("put them in one, or name one with the setting auth_config");
  }
  return inherited.empty() ? AccessRules::built_in() : AccessRules::from_file(settings, inherited.front());
}

}  // namespace

Configuration::Configuration(const Settings& given)
    : settings(given),
      address(inherited_setting(given, "bindaddress", "webserver", "ssl-host")),
      port(listening_port(given)),
      serves_console(given.boolean("server_console")),
      holds_ca(given.boolean("ca")),
      workers(setting_at_least(given, "server_workers", 0)),
      queue_limit(setting_at_least(given, "server_queue_limit", 0)),
      worker_memory(setting_at_least(given, "server_worker_memory", 0) * kMebibyte),
      limits(compile_limits(given)),
      request_limit(setting_at_least(given, "server_request_limit", 1) * kMebibyte),
      request_timeout(static_cast<double>(setting_at_least(given, "server_request_timeout", 1))),
      run_timeout(static_cast<double>(setting_at_least(given, "server_run_timeout", 0))),
      query_timeout(static_cast<double>(setting_at_least(given, "query_timeout", 1))),
      code_id_command(inherited_setting(given, "code_id_command", "versioned-code", "code-id-command")),
      code_content_command(inherited_setting(given, "code_content_command", "versioned-code", "code-content-command")),
      query_allowlist(given.list("query_allowlist")),
      command_allowlist(given.list("command_allowlist")),
      access(configured_rules(given).with_allowlists(given)),
      facts_files(FactsFiles::written(given)),
      hides_keys(given.boolean("hide_keys")) {
  // A command may compile without limits, and a server may not.
  for (const char* name : {"compile_timeout", "compile_memory_limit"}) setting_at_least(given, name, 1);
  if (const std::string text = given.string("query_http_port"); !text.empty()) plain_port = port_number(text);
  if (geteuid() == 0) {
    own_account = Account::configured(given);
    worker_account = Account::for_workers(given);
  }
  // A compile also waits for the store and for programs, so a small machine has more workers than processors.
  if (workers == 0) workers = std::max<size_t>(processor_count(), 4);
  if (worker_memory == 0) worker_memory = usable_memory() / 4;
  if (!command_allowlist.empty()) require_own_store(given);
  if (code_id_command.empty() != code_content_command.empty()) {
    throw Error("setting-invalid", "static catalogs need both code_id_command and code_content_command");
  }
}

Configuration::Configuration(const Settings& given, int console_port)
    : settings(given),
      is_server(false),
      address(kLoopbackAddress),
      port(console_port),
      serves_console(true),
      // More than the six connections that a browser opens, so that slow pages never take them all.
      workers(8),
      queue_limit(setting_at_least(given, "server_queue_limit", 0)),
      worker_memory(usable_memory() / 4),
      limits(compile_limits(given)),
      request_limit(kMebibyte),
      request_timeout(static_cast<double>(setting_at_least(given, "server_request_timeout", 1))),
      access(AccessRules::built_in()) {
  for (const char* name : {"compile_timeout", "compile_memory_limit"}) setting_at_least(given, name, 1);
}

size_t Configuration::largest_message() const { return limits.bytes + kLargestOutput; }

std::string Configuration::authorities_file() const { return settings.string(holds_ca ? "cacert" : "localcacert"); }

std::string Configuration::revocations_file() const { return settings.string(holds_ca ? "cacrl" : "hostcrl"); }

int port_number(std::string_view text) {
  const int64_t port = ruby_integer(text, 10).value_or(-1);
  if (port < 0 || port > UINT16_MAX) throw Error("setting-invalid", "'{}' is not a port's number", text);
  return static_cast<int>(port);
}

bool is_allowlisted(const std::vector<std::string>& list, std::string_view name) {
  const auto fits = [&](const std::string& item) { return item == name || glob_matches(item, name); };
  return !name.empty() && std::ranges::any_of(list, fits);
}

void require_own_store(const Settings& settings) {
  if (!has_puppetdb(settings)) return;
  throw Error("setting-invalid", "a server with a command_allowlist cannot itself use a PuppetDB, as {} tells it to",
              puppetdb_config_path(settings))
      .note("if that file is puppetserver's, give this server a confdir of its own");
}

bool is_environment_name(std::string_view name) { return !name.empty() && std::ranges::all_of(name, is_word); }

bool environment_exists(const Settings& settings, std::string_view name) {
  if (!is_environment_name(name)) return false;
  const auto has_it = [&](const std::string& directory) { return is_directory(join_path(directory, name)); };
  return name == "production" || std::ranges::any_of(settings.list("environmentpath"), has_it);
}

}  // namespace bunraku::server
