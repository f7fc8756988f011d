#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "client/server_link.h"
#include "engine/run_lock.h"
#include "pki/certificate.h"

namespace bunraku::remote {

/// A request to a route of the CA.
ApiCall authority_call(std::string_view route, std::string method = "GET", std::optional<std::string_view> body = {});
/// Verifies the certificate that the CA sent for this machine, and saves it as `hostcert`.
pki::Certificate install_certificate(const Settings& settings, const std::string& pem);

/// Takes `ssl_lockfile`, waiting as `waitforlock` allows. Throws Error "run-locked".
std::unique_ptr<RunLock> lock_ssl_directory(const Settings& settings);

/// Fetches `localcacert` and `hostcrl` if they are missing.
void fetch_missing_trust(const Settings& settings);

/// For an enrolled machine: refreshes those two files and renews the certificate where that is due, with a warning if
/// it cannot. Throws Error if the certificate is then not valid.
void keep_trust_current(const Settings& settings);
/// Renews the certificate now, unless it is valid for longer than `expiring_in` seconds. Throws Error if the CA does
/// not.
void renew_own_certificate(const Settings& settings, std::optional<int64_t> expiring_in);
/// `enrolled_tls`, for a command other than the agent: it first refreshes the revocation lists, if that is due.
TlsFiles current_tls(const Settings& settings);

}  // namespace bunraku::remote
