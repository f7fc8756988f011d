#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hiera/eyaml.h"
#include "pki/certificate.h"
#include "value/value.h"

namespace bunraku::eyaml {

/// Turns plain text into an envelope, as DER, and back. Both throw Error.
class Cipher {
 public:
  virtual std::string encrypt(std::string_view plain) = 0;
  virtual std::string decrypt(std::string_view envelope) = 0;

 protected:
  ~Cipher() = default;
};

/// Encrypts with the public key alone and decrypts with the private key alone, so that two of different pairs move a
/// file from one to the other. Each is read when it is first needed.
class Keys final : public Cipher {
 public:
  /// `options` are as those of a Hiera level.
  explicit Keys(Hash options);

  std::string encrypt(std::string_view plain) override;
  std::string decrypt(std::string_view envelope) override;

 private:
  Hash options_;
  Hash private_options_;
  std::optional<pki::Certificate> recipient_;
  hiera::Decryptor decryptor_;
};

struct NewKeys {
  std::string private_path;
  std::string public_path;
  int bits = 2048;
  std::string subject = "/";  ///< As OpenSSL writes one: "/O=Example/CN=eyaml".
  std::string digest = "SHA256";
};

/// Writes an RSA key that only its owner can read, and its self-signed certificate. Replaces files that exist.
void create_keys(const NewKeys& wanted);

}  // namespace bunraku::eyaml
