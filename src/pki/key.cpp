#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/rsa.h>

#include "pki/openssl.h"

namespace bunraku::pki {

PrivateKey::PrivateKey(EVP_PKEY* owned) : key_(owned, EVP_PKEY_free) {}

PrivateKey PrivateKey::generate_rsa(int bits) {
  constexpr int kFewestBits = 2048;
  constexpr int kMostBits = 16384;
  if (bits < kFewestBits || bits > kMostBits) {
    throw Error("key-length", "keylength must be from {} to {}, not {}", kFewestBits, kMostBits, bits);
  }
  EVP_PKEY* key = EVP_RSA_gen(bits);
  require_success(key != nullptr, "make an RSA key");
  return PrivateKey(key);
}

PrivateKey PrivateKey::generate_ec(const std::string& curve) {
  EVP_PKEY* key = EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", curve.c_str());
  require_success(key != nullptr, "make a key on the curve " + curve);
  return PrivateKey(key);
}

PrivateKey PrivateKey::parse(std::string_view pem, std::string_view origin, const std::string& password) {
  std::string passphrase = password;
  EVP_PKEY* key = PEM_read_bio_PrivateKey(memory_reader(pem).get(), nullptr, nullptr, passphrase.data());
  if (key == nullptr) throw invalid_pem(origin, "a private key that we can unlock");
  ERR_clear_error();
  return PrivateKey(key);
}

std::string PrivateKey::pem(const std::string& password) const {
  // Puppet's agent tells the kinds of key apart by the older form's first line.
  return written_string([&](BIO* out) {
    return PEM_write_bio_PrivateKey_traditional(out, handle(), password.empty() ? nullptr : EVP_aes_128_cbc(),
                                                reinterpret_cast<const unsigned char*>(password.data()),
                                                static_cast<int>(password.size()), nullptr, nullptr);
  });
}

std::string PrivateKey::public_pem() const {
  return written_string([&](BIO* out) { return PEM_write_bio_PUBKEY(out, handle()); });
}

}  // namespace bunraku::pki
