#pragma once

#include <memory>
#include <string_view>

#include "agent/server_link.h"
#include "pipeline/run_lock.h"

namespace bunraku::remote {

/// A GET of a route of the CA.
ApiCall authority_call(std::string_view route);

/// Takes `ssl_lockfile`, waiting as `waitforlock` allows. Throws Error "run-locked".
std::unique_ptr<RunLock> lock_ssl_directory(const Settings& settings);

/// Fetches `localcacert` and `hostcrl` if they are missing.
void fetch_missing_trust(const Settings& settings);

/// For an enrolled machine: refreshes those two files and renews the certificate where that is due, with a warning if
/// it cannot. Throws Error if the certificate is then not valid.
void keep_trust_current(const Settings& settings);
/// `enrolled_tls`, for a command other than the agent: it first refreshes the revocation lists, if that is due.
TlsFiles current_tls(const Settings& settings);

}  // namespace bunraku::remote
