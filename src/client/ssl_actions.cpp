#include "client/ssl_actions.h"

#include "client/certificate_refresh.h"
#include "client/credentials.h"
#include "client/enrolment.h"
#include "environment/settings.h"
#include "pki/pki_files.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"

namespace bunraku::remote {

void fetch_certificate(const Settings& settings, bool submit) {
  const std::unique_ptr<RunLock> lock = lock_ssl_directory(settings);
  const std::string name = settings.string("certname");
  Enrolment enrolment(settings);
  if (submit) {
    if (const std::optional<std::string> conflict = enrolment.submit_request()) {
      throw Error("request-conflict",
                  "Could not submit certificate request for '{}' to {} due to a conflict on the server", name,
                  enrolment.authority_url())
          .note(*conflict);
    }
    log::notice(fmt::format("Submitted certificate request for '{}' to {}", name, enrolment.authority_url()));
  }
  if (const std::optional<pki::Certificate> certificate = enrolment.download_certificate()) {
    log::notice(fmt::format("Downloaded certificate '{}' with fingerprint (SHA256) {}", certificate->name(),
                            certificate->fingerprint()));
    return;
  }
  const std::string pending = fmt::format("The certificate for '{}' has not yet been signed", name);
  if (!submit) throw Error("certificate-pending", "{}", pending);
  log::info(pending);
}

void write_certificate_request(const Settings& settings) {
  const std::unique_ptr<RunLock> lock = lock_ssl_directory(settings);
  pki::write_public_file(settings, settings.string("hostcsr"), make_own_request(settings).pem());
  log::notice(fmt::format("Generated certificate request in '{}'", settings.string("hostcsr")));
}

void log_verified_chain(const Settings& settings) {
  const auto chain = verify_own_certificate(settings, own_certificate(settings));
  for (size_t i = chain.size(); i-- > 0;) {
    log::notice(fmt::format("Verified {} certificate '{}' fingerprint (SHA256) {}", i == 0 ? "client" : "CA",
                            chain[i].subject(), chain[i].fingerprint()));
  }
}

void clean_ssl_files(const Settings& settings, bool with_authority) {
  const std::unique_ptr<RunLock> lock = lock_ssl_directory(settings);
  // On the CA's own machine these files are the server's too.
  const std::string name = settings.string("certname");
  if (name == settings.string("ca_server") && Enrolment(settings).authority_holds_certificate()) {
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
    if (remove_file(path)) log::notice(fmt::format("Removed {} {}", label, path));
  }
}

}  // namespace bunraku::remote
