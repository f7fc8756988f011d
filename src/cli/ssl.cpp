#include <algorithm>

#include "agent/certificate_refresh.h"
#include "agent/credentials.h"
#include "agent/enrolment.h"
#include "cli/command.h"
#include "pki/pki_files.h"
#include "support/files.h"
#include "support/log.h"

namespace bunraku::cli {
namespace {

constexpr Flag kSslFlags[] = {
    {"localca", "", "With clean: also remove the CA's certificates and revocation lists"},
    {"target", "CERTNAME", "Work on the files of this device, under devicedir"},
};

bool download_ssl_certificate(remote::Enrolment& enrolment) {
  const std::optional<pki::Certificate> certificate = enrolment.download_certificate();
  if (!certificate) return false;
  log::notice(fmt::format("Downloaded certificate '{}' with fingerprint (SHA256) {}", certificate->name(),
                          certificate->fingerprint()));
  return true;
}

void talk_to_ssl_authority(const Settings& settings, bool submits) {
  const std::unique_ptr<RunLock> lock = remote::lock_ssl_directory(settings);
  const std::string name = settings.string("certname");
  remote::Enrolment enrolment(settings);
  if (submits) {
    if (const std::optional<std::string> conflict = enrolment.submit_request()) {
      throw Error("request-conflict",
                  "Could not submit certificate request for '{}' to {} due to a conflict on the server", name,
                  enrolment.authority_url())
          .note(*conflict);
    }
    log::notice(fmt::format("Submitted certificate request for '{}' to {}", name, enrolment.authority_url()));
  }
  if (download_ssl_certificate(enrolment)) return;
  const std::string pending = fmt::format("The certificate for '{}' has not yet been signed", name);
  if (!submits) throw Error("certificate-pending", "{}", pending);
  log::info(pending);
}

void write_ssl_request(const Settings& settings) {
  const std::unique_ptr<RunLock> lock = remote::lock_ssl_directory(settings);
  pki::write_public_file(settings, settings.string("hostcsr"), remote::make_own_request(settings).pem());
  log::notice(fmt::format("Generated certificate request in '{}'", settings.string("hostcsr")));
}

void verify_ssl_chain(const Settings& settings) {
  const auto chain = remote::verify_own_certificate(settings, remote::own_certificate(settings));
  for (size_t i = chain.size(); i-- > 0;) {
    log::notice(fmt::format("Verified {} certificate '{}' fingerprint (SHA256) {}", i == 0 ? "client" : "CA",
                            chain[i].subject(), chain[i].fingerprint()));
  }
}

void clean_ssl_files(const Settings& settings, bool with_authority) {
  const std::unique_ptr<RunLock> lock = remote::lock_ssl_directory(settings);
  // On the CA's own machine these files are the server's too.
  const std::string name = settings.string("certname");
  if (name == settings.string("ca_server") && remote::Enrolment(settings).authority_holds_certificate()) {
    throw Error("certificate-in-use", "The certificate {} must be cleaned from the CA first", name)
        .note("run 'ca clean --certname " + name + "'");
  }
  std::vector<std::pair<std::string_view, std::string_view>> files{{"hostprivkey", "private key"},
                                                                   {"hostpubkey", "public key"},
                                                                   {"hostcsr", "certificate request"},
                                                                   {"hostcert", "certificate"},
                                                                   {"passfile", "private key password file"}};
  if (with_authority) files.insert(files.end(), {{"localcacert", "local CA certificate"}, {"hostcrl", "local CRL"}});
  for (const auto& [setting, label] : files) {
    const std::string path = settings.string(setting);
    if (pki::remove_pki_file(path)) log::notice(fmt::format("Removed {} {}", label, path));
  }
}

int run_ssl(Invocation& invocation) {
  const std::string action = invocation.take_action(
      {"bootstrap", "submit_request", "generate_request", "download_cert", "verify", "show", "clean"});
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
    write_ssl_request(settings);
  } else if (action == "verify") {
    verify_ssl_chain(settings);
  } else if (action == "show") {
    print(remote::own_certificate(settings).text());
  } else if (action == "clean") {
    clean_ssl_files(settings, invocation.has("localca"));
  } else {
    talk_to_ssl_authority(settings, action == "submit_request");
  }
  return finish(0);
}

}  // namespace

constexpr Command kSslCommand{
    .name = "ssl",
    .summary = "Get, check and remove this machine's certificate",
    .usage =
        "ssl bootstrap [--waitforcert SECONDS]\nssl submit_request|generate_request|download_cert\nssl verify|show\n"
        "ssl clean [--localca]",
    .example = "ssl bootstrap --server puppet.example.com\nssl verify",
    .flags = kSslFlags,
    .run = run_ssl,
    .run_mode = RunMode::Agent,
    .notices_to_stdout = true,
};

}  // namespace bunraku::cli
