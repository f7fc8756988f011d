#pragma once

#include <cstdint>
#include <string_view>

#include "pki/authority.h"

// What the CA may sign, and for how long. The errors are those of authority.h.
namespace bunraku::pki {

CaOptions read_ca_options(const Settings& settings);
/// `wanted` unless it is 0, and then `ca_ttl`. Throws Error if it is beyond reason.
int64_t certificate_lifetime(const Settings& settings, int64_t wanted);

void check_certname(std::string_view name);
/// Whether it is a request for `name` by the holder of its key.
void check_request_form(const CertificateRequest& request, std::string_view name);
void check_against_policy(const CertificateRequest& request, const SigningPolicy& policy);

/// The verdict of the setting `autosign`: a Boolean, a list of names, or a program.
bool autosign_allows(const Settings& settings, const CertificateRequest& request);

}  // namespace bunraku::pki
