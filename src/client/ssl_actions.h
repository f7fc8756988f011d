#pragma once

#include "environment/settings.h"

// The actions of `ssl`. Each logs what it did, in Puppet's words, and throws Error if it fails.
namespace bunraku::remote {

/// Downloads our certificate. With `submit`, it first sends a request, and succeeds even if that is not signed yet.
void fetch_certificate(const Settings& settings, bool submit);
void write_certificate_request(const Settings& settings);
void log_verified_chain(const Settings& settings);
/// With `with_authority`, the copies of the CA's certificates and revocation lists go too.
void clean_ssl_files(const Settings& settings, bool with_authority);

}  // namespace bunraku::remote
