#include "client/certificate_refresh.h"

#include <sys/stat.h>

#include <algorithm>
#include <ctime>

#include "client/credentials.h"
#include "environment/settings.h"
#include "pki/pki_files.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku::remote {
namespace {

std::vector<pki::Certificate> download_authorities(const Settings& settings, TlsFiles tls) {
  const std::string pem = ServerLink(settings, std::move(tls)).fetch(authority_call("certificate/ca"));
  const std::string digest = hex_digest(Digest::Algorithm::Sha256, pem);
  const std::string expected = ascii_lower(replace_all(settings.string("ca_fingerprint"), ":", ""));
  if (!expected.empty() && digest != expected) {
    throw Error("ca-fingerprint", "CA bundle with digest (SHA256) {} did not match expected digest {}", digest,
                expected);
  }
  log::info(fmt::format("{} CA bundle with digest (SHA256) {}", expected.empty() ? "Downloaded" : "Verified", digest));
  return pki::Certificate::parse_all(pem, "the CA's answer");
}

/// A list must be our CA's, and never older than the one that we have: that would bring a revoked server back.
void download_revocations(const Settings& settings, const std::vector<pki::RevocationList>& known, TlsFiles tls) {
  const std::string pem = ServerLink(settings, std::move(tls)).fetch(authority_call("certificate_revocation_list/ca"));
  const std::vector<pki::RevocationList> lists = pki::RevocationList::parse_all(pem, "the CA's answer");
  bool any_is_ours = false;
  for (const pki::Certificate& authority : trusted_authorities(settings)) {
    const auto is_from_authority = [&](const pki::RevocationList& list) { return list.is_from(authority); };
    const auto offered = std::find_if(lists.begin(), lists.end(), is_from_authority);
    const auto held = std::find_if(known.begin(), known.end(), is_from_authority);
    any_is_ours = any_is_ours || offered != lists.end();
    if (held != known.end() && (offered == lists.end() || offered->number() < held->number())) {
      throw Error("crl-older", "the server's revocation list of '{}' is older than ours", authority.subject());
    }
  }
  if (!any_is_ours) throw Error("crl-foreign", "the server's revocation lists are not from our CA");
  pki::write_public_file(settings, settings.string("hostcrl"), pki::pem_of(lists));
}

TlsFiles without_revocations(TlsFiles tls) {
  tls.revocations.clear();
  return tls;
}

/// A file from the future was fetched while the clock was ahead, so its age is unknown.
bool refresh_is_due(const Settings& settings, std::string_view file, int64_t interval) {
  constexpr time_t kTolerance = 60;
  struct stat status{};
  if (stat(settings.string(file).c_str(), &status) != 0) return false;
  const time_t age = std::time(nullptr) - status.st_mtime;
  return std::max<time_t>(age, 0) >= interval || age < -kTolerance;
}

/// Puppet 7 never refreshes unless it is told to, and so goes on trusting a revoked server.
int64_t revocations_interval(const Settings& settings) {
  constexpr int64_t kDay = 86400;
  return settings.value("crl_refresh_interval").is_undef() ? kDay : settings.integer("crl_refresh_interval");
}

void refresh_authorities(const Settings& settings) {
  log::info("Refreshing CA certificate");
  const std::vector<pki::Certificate> offered = download_authorities(settings, TlsFiles::of_site(settings));
  pki::verify_chain(own_certificate(settings), offered, {}, pki::Revocation::None);
  pki::write_public_file(settings, settings.string("localcacert"), pki::pem_of(offered));
}

/// Nothing if the CA does not renew certificates.
std::optional<pki::Certificate> request_renewal(const Settings& settings) {
  const HttpReply reply =
      ServerLink(settings, enrolled_tls(settings)).send(authority_call("certificate_renewal", "POST", ""));
  if (reply.status == kNotFound) return std::nullopt;
  if (!reply.successful()) throw server_error(reply);
  return install_certificate(settings, reply.body);
}

void renew_certificate(const Settings& settings, const pki::Certificate& current) {
  if (const std::optional<pki::Certificate> renewed = request_renewal(settings)) {
    log::info(fmt::format("Renewed the certificate, which now expires on {}", format_utc(renewed->not_after(), "%F")));
  } else {
    log::info(fmt::format("The certificate expires on {}, and the CA does not renew certificates",
                          format_utc(current.not_after(), "%F")));
  }
}

/// The CA signs anew what it signed while its clock was ahead.
void replace_postdated_certificate(const Settings& settings) {
  ServerLink link(settings, TlsFiles::of_site(settings));
  install_certificate(settings, link.fetch(authority_call("certificate/" + settings.string("certname"))));
}

/// If the CA is out of reach, the files that we have stay in use.
void try_refresh(const Settings& settings, std::string_view what, FunctionRef<void()> step) {
  try {
    const std::unique_ptr<RunLock> lock = lock_ssl_directory(settings);
    step();
  } catch (const Error& error) {
    log::warning(fmt::format("Failed to {}: {}", what, error.message()));
  }
}

void keep_revocations_current(const Settings& settings, bool forced) {
  const time_t now = std::time(nullptr);
  const std::vector<pki::RevocationList> lists = known_revocations(settings);
  // A list that is not in force lets no server through, so the next list must be fetched without it.
  const bool out_of_date = std::any_of(lists.begin(), lists.end(), [&](const auto& list) {
    return list.start() > now || (list.expiry() != 0 && list.expiry() < now);
  });
  if (lists.empty() || !(out_of_date || forced || refresh_is_due(settings, "hostcrl", revocations_interval(settings))))
    return;
  try_refresh(settings, "refresh CRL, using existing CRL", [&] {
    log::info("Refreshing CRL");
    const TlsFiles tls = TlsFiles::of_site(settings);
    download_revocations(settings, lists, out_of_date ? without_revocations(tls) : tls);
  });
}

}  // namespace

ApiCall authority_call(std::string_view route, std::string method, std::optional<std::string_view> body) {
  return {.method = std::move(method),
          .path = fmt::format("/puppet-ca/v1/{}", route),
          .accept = "text/plain",
          .content_type = body ? "text/plain" : "",
          .body = body,
          .service = Service::Authority};
}

pki::Certificate install_certificate(const Settings& settings, const std::string& pem) {
  pki::Certificate certificate = pki::Certificate::parse(pem, "the CA's answer");
  verify_own_certificate(settings, certificate);
  pki::write_public_file(settings, settings.string("hostcert"), certificate.pem());
  return certificate;
}

std::unique_ptr<RunLock> lock_ssl_directory(const Settings& settings) {
  pki::make_ssl_directory(settings);
  return wait_for_lock(settings, settings.string("ssl_lockfile"));
}

void fetch_missing_trust(const Settings& settings) {
  std::string_view wanted = "CA certificate";
  try {
    if (const std::string path = settings.string("localcacert"); !path_exists(path)) {
      pki::write_public_file(settings, path, pki::pem_of(download_authorities(settings, {.verify = false})));
    }
    wanted = "CRLs";
    if (pki::revocation_depth(settings) != pki::Revocation::None && !path_exists(settings.string("hostcrl"))) {
      download_revocations(settings, {}, without_revocations(TlsFiles::of_site(settings)));
    }
  } catch (Error& error) {
    error.prefix(fmt::format("Could not download {}", wanted));
    throw;
  }
}

void renew_own_certificate(const Settings& settings, std::optional<int64_t> expiring_in) {
  const std::unique_ptr<RunLock> lock = lock_ssl_directory(settings);
  const pki::Certificate current = own_certificate(settings);
  if (expiring_in && current.not_after() - std::time(nullptr) > *expiring_in) {
    log::info(fmt::format("Certificate '{}' is still valid until {}", current.name(),
                          format_utc(current.not_after(), "%F %T UTC")));
    return;
  }
  const std::optional<pki::Certificate> renewed = request_renewal(settings);
  if (!renewed) throw Error("renewal-refused", "Failed to renew certificate: the CA does not renew certificates");
  log::notice(fmt::format("Downloaded certificate '{}' with fingerprint (SHA256) {}", renewed->name(),
                          renewed->fingerprint(Digest::Algorithm::Sha256)));
}

TlsFiles current_tls(const Settings& settings) {
  TlsFiles tls = enrolled_tls(settings);
  keep_revocations_current(settings, false);
  return tls;
}

void keep_trust_current(const Settings& settings) {
  const time_t now = std::time(nullptr);
  const bool authorities_due = !settings.value("ca_refresh_interval").is_undef() &&
                               refresh_is_due(settings, "localcacert", settings.integer("ca_refresh_interval"));
  if (authorities_due) try_refresh(settings, "refresh the CA certificate", [&] { refresh_authorities(settings); });
  keep_revocations_current(settings, authorities_due);
  if (own_certificate(settings).not_before() > now) {
    try_refresh(settings, "replace a certificate that is not yet valid",
                [&] { replace_postdated_certificate(settings); });
  }

  const pki::Certificate certificate = own_certificate(settings);
  verify_own_certificate(settings, certificate);
  if (certificate.not_after() - now < settings.integer("hostcert_renewal_interval")) {
    try_refresh(settings, "renew the certificate", [&] { renew_certificate(settings, certificate); });
  }
}

}  // namespace bunraku::remote
