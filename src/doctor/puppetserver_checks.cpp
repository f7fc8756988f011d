#include "doctor/checks.h"
#include "environment/puppetserver_files.h"
#include "facts/query.h"
#include "preview/check/site.h"
#include "support/files.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"
#include "value/hocon.h"

namespace bunraku::doctor {
namespace {

struct PathKey {
  std::string_view key;
  std::string_view setting;  ///< Where bunraku takes that path from.
  Effect effect;
};

constexpr PathKey kPathKeys[] = {
    {"jruby-puppet.server-conf-dir", "confdir", Effect::Changes},
    {"jruby-puppet.master-conf-dir", "confdir", Effect::Changes},
    {"jruby-puppet.server-code-dir", "codedir", Effect::Changes},
    {"jruby-puppet.master-code-dir", "codedir", Effect::Changes},
    {"webserver.ssl-cert", "hostcert", Effect::Fails},
    {"webserver.ssl-key", "hostprivkey", Effect::Fails},
};

struct UnreadKey {
  std::string_view key;
  Effect effect;
  std::string_view advice;
};

// clang-format off
constexpr UnreadKey kUnreadKeys[] = {
    {"jruby-puppet.environment-vars", Effect::Changes,
     "set those variables in the server's own environment, as with Environment= in its systemd unit"},
    {"webserver.port", Effect::Fails, "the server speaks only TLS: have the proxy pass that through"},
    {"webserver.cipher-suites", Effect::Lacks, "OpenSSL's defaults apply: set CipherString in openssl.cnf"},
    {"webserver.static-content", Effect::Lacks, "serve those files with a web server"},
    {"certificate-authority.enable-infra-crl", Effect::Fails, "give the agents the whole revocation list"},
    {"metrics.registries.puppetserver.reporters.graphite.enabled", Effect::Lacks, "have Prometheus read /metrics"},
};
// clang-format on

/// The first line that has the last part of a dotted key.
preview::FileLine location_of_key(const std::string& path, std::string_view key) {
  const std::string name = Regex::escape(key.substr(key.rfind('.') + 1));
  preview::FileLine first{path};
  each_match_in_file(path, fmt::format(R"(^[^#\n]*(?<![\w-])({})(?![\w-]))", name),
                     [&](std::string_view, const preview::FileLine& found) {
                       if (first.line == 0) first = found;
                     });
  return first;
}

bool is_same_path(const std::string& one, const std::string& other) {
  return real_path_of(one).value_or(one) == real_path_of(other).value_or(other);
}

void check_keys(const Settings& settings, const std::string& path, Findings& findings) {
  const Value document = read_hocon_file(path);
  for (const auto& [key, setting, effect] : kPathKeys) {
    const std::string theirs = facts::dig_fact(document, key).string_or();
    if (theirs.empty() || is_same_path(theirs, settings.string(setting))) continue;
    findings.add({effect, "puppetserver",
                  fmt::format("{} is {}, but bunraku would use {}", key, theirs, settings.string(setting)),
                  location_of_key(path, key), fmt::format("start the server with --{} {}", setting, theirs)});
  }
  for (const auto& [key, effect, advice] : kUnreadKeys) {
    const Value given = facts::dig_fact(document, key);
    if (!given.truthy() || given == Value::hash() || given == Value::array()) continue;
    findings.add(
        {effect, "puppetserver", fmt::format("{} is not read", key), location_of_key(path, key), std::string(advice)});
  }
}

/// A server that took itself for the CA would make a new one, which no agent trusts.
void check_authority_service(const Settings& settings, const std::string& path, Findings& findings) {
  constexpr std::string_view kDisabled = "certificate-authority-disabled-service";
  if (!settings.boolean("ca") || !is_file(path) || location_of_key(path, kDisabled).line == 0) return;
  findings.add({Effect::Fails, "puppetserver", "this server holds no CA, but bunraku would hold one",
                location_of_key(path, kDisabled), "set ca = false under [server] in puppet.conf"});
}

/// Functions read variables such as VAULT_ADDR, and our unit reads none of these files. No value is shown.
void check_service_variables(Findings& findings) {
  constexpr std::string_view kOwn =
      "USER GROUP INSTALL_DIR CONFIG BOOTSTRAP_CONFIG TK_ARGS SERVICE_STOP_RETRIES "
      "START_TIMEOUT RELOAD_TIMEOUT OPEN_FILE_LIMIT";
  const auto report = [&](std::string_view name, const preview::FileLine& location) {
    if (name.starts_with("JAVA_") || has_word(kOwn, name)) return;
    findings.add({Effect::Changes, "puppetserver", fmt::format("the server would start without {}", name), location,
                  "set it for the service bunraku-server too"});
  };
  for (const std::string path : {"/etc/default/puppetserver", "/etc/sysconfig/puppetserver"}) {
    if (is_file(path)) each_match_in_file(path, R"(^[ \t]*(?:export +)?(\w+)=)", report);
  }
  for (const std::string& path : preview::files_ending("/etc/systemd/system/puppetserver.service.d", {".conf"}))
    each_match_in_file(path, R"(^[ \t]*(?:Environment *= *["']?|(?=EnvironmentFile))(\w+) *=)", report);
}

}  // namespace

void check_puppetserver(const Settings& settings, Findings& findings) {
  const std::string directory = puppetserver_directory(settings);
  if (directory.empty()) return;
  for (const std::string& name : list_directory(directory)) {
    const std::string path = join_path(directory, name);
    if (!name.ends_with(".conf")) continue;
    findings.attempt("puppetserver", path, "correct the file", [&] { check_keys(settings, path, findings); });
  }
  findings.attempt("puppetserver", directory, "run doctor as root", [&] { check_service_variables(findings); });
  check_authority_service(settings, absolute_path("../services.d/ca.cfg", directory), findings);
}

}  // namespace bunraku::doctor
