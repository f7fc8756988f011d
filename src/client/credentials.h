#pragma once

#include <vector>

#include "http/http_client.h"
#include "pki/certificate.h"

// What this machine holds in `ssldir`. Nothing here talks to a server.
namespace bunraku::remote {

/// Whether every file that a run needs is there.
bool is_enrolled(const Settings& settings);

/// The site's CA and revocation lists, with our certificate. Throws Error "not-enrolled" if a file is missing.
TlsFiles enrolled_tls(const Settings& settings);

std::vector<pki::Certificate> trusted_authorities(const Settings& settings);
/// None if revocation is not checked.
std::vector<pki::RevocationList> known_revocations(const Settings& settings);

/// The chain from `certificate` to the root. Throws Error unless it is for our key, in date, from our CA and not
/// revoked.
std::vector<pki::Certificate> verify_own_certificate(const Settings& settings, const pki::Certificate& certificate);
/// Throws Error "not-enrolled" if there is none.
pki::Certificate own_certificate(const Settings& settings);

}  // namespace bunraku::remote
