#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pki/certificate.h"

namespace bunraku::pki {

constexpr int64_t kSecondsInDay = 86400;
constexpr int64_t kSecondsInYear = 365 * kSecondsInDay;

/// A CA's certificate and key. It signs whatever it is given, and keeps no record. A node's certificate is valid from a
/// day ago, for clocks that are behind, until `lifetime` seconds from now.
class Signer {
 public:
  Signer(Certificate certificate, PrivateKey key) : certificate_(std::move(certificate)), key_(std::move(key)) {}
  static Signer new_root(const std::string& name, const PrivateKey& key, int64_t lifetime);
  Signer new_intermediate(const std::string& name, const PrivateKey& key, int64_t lifetime) const;

  const Certificate& certificate() const { return certificate_; }

  /// A node's certificate, with the name, key, alt names and Puppet extensions of the first argument and no more.
  Certificate issue(const CertificateRequest& request, uint64_t serial, int64_t lifetime) const;
  Certificate issue(const Certificate& earlier, uint64_t serial, int64_t lifetime) const;

  RevocationList empty_list() const;
  /// The next edition of `list`, which also has these serial numbers.
  RevocationList extend(const RevocationList& list, const std::vector<std::string>& serials) const;

 private:
  Certificate certificate_;
  PrivateKey key_;
};

/// Whether `list` has an entry for a serial number in hexadecimal.
bool lists_serial(const RevocationList& list, const std::string& serial);

}  // namespace bunraku::pki
