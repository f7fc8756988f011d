#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "client/server_link.h"
#include "pki/certificate.h"

// Getting a certificate from the CA, and keeping it and what we know of the CA up to date.
namespace bunraku::remote {

/// The steps of an enrolment, for a caller that holds `ssl_lockfile`.
class Enrolment {
 public:
  /// Fetches the CA's certificates and revocation lists unless we have them. Those certificates are the one thing ever
  /// taken from a server that has not been verified; `ca_fingerprint` pins them.
  explicit Enrolment(const Settings& settings);

  /// "https://host:port/puppet-ca/v1".
  std::string authority_url();
  /// Sends a request, and keeps a copy. If the CA refuses it as a conflict, gives the CA's reason.
  std::optional<std::string> submit_request();
  /// Fetches, verifies and saves our certificate. Nothing if it has not been signed.
  std::optional<pki::Certificate> download_certificate();
  bool authority_holds_certificate();

 private:
  HttpReply ask_for_certificate();

  const Settings& settings_;
  ServerLink link_;
};

/// A request with `dns_alt_names` and `csr_attributes`, for our key, which is made if there is none.
pki::CertificateRequest make_own_request(const Settings& settings);

struct EnrolmentRetry {
  /// Seconds between attempts, for as long as `maxwaitforcert` allows; with 0 there is one attempt.
  int64_t interval = 0;
  /// Whether a failure is tried again too, and not only a request that has yet to be signed.
  bool outlasts_failures = false;
};

/// Enrols if need be, refreshes and renews what is due, and verifies our certificate. Throws Error "enrolment-gave-up"
/// when `retry` allows no more attempts. With nothing to do it takes no lock and makes no request.
void ensure_enrolled(const Settings& settings, const EnrolmentRetry& retry);

}  // namespace bunraku::remote
