#include <algorithm>

#include "cli/command.h"
#include "client/certificate_refresh.h"
#include "client/credentials.h"
#include "client/enrolment.h"
#include "client/ssl_actions.h"
#include "environment/setting_values.h"
#include "pipeline/setting_files.h"
#include "support/files.h"
#include "support/log.h"

namespace bunraku::cli {
namespace {

constexpr Flag kSslFlags[] = {
    {"if-expiring-in", "TIME", "With renew_cert: only if the certificate expires within this time"},
    {"localca", "", "With clean: also remove the CA's certificates and revocation lists"},
    {"target", "CERTNAME", "Work on the files of this device, under devicedir"},
};

std::optional<int64_t> expiry_margin(const Invocation& invocation) {
  const std::optional<std::string> given = invocation.value("if-expiring-in");
  if (!given) return std::nullopt;
  return parse_setting({"--if-expiring-in", SettingType::Duration}, *given).as_integer();
}

int run_ssl(Invocation& invocation) {
  const std::string action = invocation.take_action(
      {"bootstrap", "submit_request", "generate_request", "download_cert", "renew_cert", "verify", "show", "clean"});
  if (!invocation.words.empty()) throw invocation.usage_error("another machine's name goes after --certname");
  Settings& settings = invocation.settings;
  if (const std::optional<std::string> device = invocation.value("target")) {
    const std::string directory = join_path(settings.string("devicedir"), *device);
    settings.set("certname", *device);
    for (const std::string_view name : {"confdir", "vardir"}) settings.set(name, directory);
  }
  if (action == "bootstrap") {
    log::options().threshold = std::min(log::options().threshold, log::Level::Info);
    remote::ensure_enrolled(settings, {.interval = settings.integer("waitforcert"), .outlasts_failures = true});
    log::notice("Completed SSL initialization");
  } else if (action == "generate_request") {
    remote::write_certificate_request(settings);
  } else if (action == "renew_cert") {
    remote::renew_own_certificate(settings, expiry_margin(invocation));
  } else if (action == "verify") {
    remote::log_verified_chain(settings);
  } else if (action == "show") {
    print(remote::own_certificate(settings).text());
  } else if (action == "clean") {
    remote::clean_ssl_files(settings, invocation.has("localca"));
  } else {
    remote::fetch_certificate(settings, action == "submit_request");
  }
  enforce_file_options(settings);
  return finish(0);
}

}  // namespace

constexpr Command kSslCommand{
    .name = "ssl",
    .summary = "Get, check and remove this machine's certificate",
    .usage =
        "ssl bootstrap [--waitforcert SECONDS]\nssl submit_request|generate_request|download_cert\nssl verify|show\n"
        "ssl renew_cert [--if-expiring-in TIME]\nssl clean [--localca]",
    .example = "ssl bootstrap --server puppet.example.com\nssl verify",
    .flags = kSslFlags,
    .run = run_ssl,
    .run_mode = RunMode::Agent,
    .notices_to_stdout = true,
};

}  // namespace bunraku::cli
