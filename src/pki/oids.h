#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pki/certificate.h"
#include "support/string_map.h"
#include "value/value.h"

namespace bunraku {
class Settings;
}

namespace bunraku::pki {

// Puppet's extensions: registered ones under .1, a site's own under .2, and those that grant access under .3.
constexpr std::string_view kRegisteredArc = "1.3.6.1.4.1.34380.1.1.";
constexpr std::string_view kPrivateArc = "1.3.6.1.4.1.34380.1.2.";
constexpr std::string_view kAuthorizationArc = "1.3.6.1.4.1.34380.1.3.";
/// `pp_cli_auth`, which lets a certificate administer the CA.
constexpr std::string_view kCliAuthOid = "1.3.6.1.4.1.34380.1.3.39";
/// The attribute of a request by which an agent says that it can renew its certificate.
constexpr std::string_view kAutoRenewOid = "1.3.6.1.4.1.34380.1.3.2";

/// The short names of extensions, such as `pp_role`.
class OidNames {
 public:
  /// Puppet's own.
  OidNames() = default;
  /// Also those of `trusted_oid_mapping_file`, if it exists. Throws Error if it is malformed.
  explicit OidNames(const Settings& settings);

  /// The OID itself if it has no name.
  std::string name_of(std::string_view oid) const;
  /// The OID for a name of Puppet's, the site's or OpenSSL's, or for dotted digits. Throws Error for anything else.
  std::string oid_of(std::string_view name) const;

  /// `$trusted` for a peer whose certificate has been verified. `external` is empty.
  Value trusted_data(const Certificate& peer) const;

 private:
  StringMap<std::string> custom_;
};

/// A request for `name`, with the attributes and extensions of the file that `csr_attributes` names, if it exists.
RequestContents configured_request(const Settings& settings, std::string name, std::vector<std::string> alt_names);

}  // namespace bunraku::pki
