#include "client/enrolment.h"

#include "client/certificate_refresh.h"
#include "client/credentials.h"
#include "engine/run_lock.h"
#include "engine/signals.h"
#include "environment/settings.h"
#include "pki/authority.h"
#include "pki/oids.h"
#include "pki/pki_files.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku::remote {
namespace {

std::string checked_certname(const Settings& settings) {
  std::string name = settings.string("certname");
  if (name.empty() || contains(name, "/") || name == "ca") {
    throw Error("certname-invalid", "'{}' cannot be a certname", name);
  }
  return name;
}

pki::PrivateKey own_key(const Settings& settings) {
  const std::string path = settings.string("hostprivkey");
  if (std::optional<pki::PrivateKey> key = pki::read_key(settings, path)) return *key;
  log::info(fmt::format("Creating a new {} SSL key for {}", ascii_upper(settings.string("key_type")),
                        settings.string("certname")));
  pki::PrivateKey key = pki::generate_key(settings);
  pki::write_private_file(settings, path, key.pem(pki::key_password(settings)));
  return key;
}

/// Whether we have a certificate now.
bool try_to_enrol(const Settings& settings) {
  Enrolment enrolment(settings);
  if (is_enrolled(settings)) return true;
  // A request that is waiting already is the usual conflict, and no news.
  if (const auto conflict = enrolment.submit_request(); conflict && !contains(*conflict, pki::kDuplicateRequestWords)) {
    log::warning("The CA did not accept the request: " + *conflict);
  }
  if (const auto certificate = enrolment.download_certificate()) {
    log::info(fmt::format("Downloaded certificate for {} from {}", certificate->name(), enrolment.authority_url()));
    return true;
  }
  log::info(fmt::format("Certificate for {} has not been signed yet", settings.string("certname")));
  log::notice(fmt::format(
      "Couldn't fetch certificate from CA server; you might still need to sign this agent's certificate ({}).",
      settings.string("certname")));
  return false;
}

bool try_to_get_ready(const Settings& settings) {
  if (!is_enrolled(settings)) {
    const std::unique_ptr<RunLock> lock = lock_ssl_directory(settings);
    if (!try_to_enrol(settings)) return false;
  }
  keep_trust_current(settings);
  return true;
}

}  // namespace

Enrolment::Enrolment(const Settings& settings) : settings_(settings), link_(settings, TlsFiles::of_site(settings)) {
  checked_certname(settings);
  fetch_missing_trust(settings);
}

std::string Enrolment::authority_url() {
  return fmt::format("https://{}/puppet-ca/v1", link_.address(Service::Authority));
}

pki::CertificateRequest make_own_request(const Settings& settings) {
  pki::RequestContents contents =
      pki::configured_request(settings, checked_certname(settings), settings.list("dns_alt_names"));
  std::erase_if(contents.attributes, [](const pki::Extension& one) { return one.oid == pki::kAutoRenewOid; });
  if (settings.integer("hostcert_renewal_interval") > 0) {
    contents.attributes.push_back({std::string(pki::kAutoRenewOid), "true"});
  }
  return pki::CertificateRequest::create(contents, own_key(settings));
}

std::optional<std::string> Enrolment::submit_request() {
  const pki::CertificateRequest request = make_own_request(settings_);
  const std::string pem = request.pem();
  const HttpReply reply = link_.send(authority_call("certificate_request/" + request.name(), "PUT", pem));
  if (reply.status == kBadRequest) return std::string(trim(reply.body));
  if (!reply.successful()) throw server_error(reply).prefix("Failed to submit the certificate request");
  pki::write_public_file(settings_, settings_.string("hostcsr"), pem);
  log::info("Creating a new SSL certificate request for " + request.name());
  log::info("Certificate Request fingerprint (SHA256): " + request.fingerprint());
  return std::nullopt;
}

HttpReply Enrolment::ask_for_certificate() {
  HttpReply reply = link_.send(authority_call("certificate/" + settings_.string("certname")));
  if (reply.successful() || reply.status == kNotFound) return reply;
  throw server_error(reply).prefix("Failed to retrieve certificate for " + settings_.string("certname"));
}

bool Enrolment::authority_holds_certificate() { return ask_for_certificate().successful(); }

std::optional<pki::Certificate> Enrolment::download_certificate() {
  const HttpReply reply = ask_for_certificate();
  if (!reply.successful()) return std::nullopt;
  pki::Certificate certificate = install_certificate(settings_, reply.body);
  remove_file(settings_.string("hostcsr"));
  return certificate;
}

void ensure_enrolled(const Settings& settings, const EnrolmentRetry& retry) {
  const Stopwatch waited;
  while (true) {
    try {
      if (try_to_get_ready(settings)) return;
    } catch (const Error& error) {
      if (!retry.outlasts_failures || error.name() == errors::kRunLocked) throw;
      log::error(error.render());
    }
    if (retry.interval < 1) {
      throw Error(errors::kEnrolmentGaveUp, "Exiting now because the waitforcert setting is set to 0.");
    }
    if (waited.seconds() >= static_cast<double>(settings.integer("maxwaitforcert"))) {
      throw Error(errors::kEnrolmentGaveUp, "Exiting now because the maxwaitforcert timeout has been exceeded.");
    }
    log::info(fmt::format("Will try again in {} seconds.", retry.interval));
    engine::pause_for(static_cast<double>(retry.interval));
  }
}

}  // namespace bunraku::remote
