#include "hiera/editing/keys.h"

#include <openssl/pkcs7.h>

#include <utility>

#include "hiera/eyaml_format.h"
#include "pki/openssl.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku::eyaml {
namespace {

using pki::Owned;
using pki::require_success;

/// An envelope names its recipient by a certificate, so a bare public key gets an empty one.
pki::Certificate read_recipient(const Hash& options) {
  const std::string pem = hiera::read_eyaml_key(options, "pkcs7_public_key");
  if (!contains(pem, "BEGIN PUBLIC KEY")) return pki::Certificate::parse(pem, "pkcs7_public_key");
  const Owned<EVP_PKEY> key(PEM_read_bio_PUBKEY(pki::memory_reader(pem).get(), nullptr, nullptr, nullptr),
                            EVP_PKEY_free);
  const Owned<X509> holder(X509_new(), X509_free);
  require_success(key && X509_set_pubkey(holder.get(), key.get()) == 1, "read pkcs7_public_key");
  return pki::Certificate::share(holder.get());
}

Owned<X509_NAME> parse_subject(std::string_view subject) {
  Owned<X509_NAME> name(X509_NAME_new(), X509_NAME_free);
  for (const std::string& part : comma_list(subject, subject.starts_with('/') ? "/" : ",")) {
    const size_t equals = part.find('=');
    const std::string value = equals == std::string::npos ? "" : part.substr(equals + 1);
    if (X509_NAME_add_entry_by_txt(name.get(), part.substr(0, equals).c_str(), MBSTRING_UTF8,
                                   reinterpret_cast<const unsigned char*>(value.c_str()), -1, -1, 0) != 1) {
      throw Error("eyaml-subject", "'{}' cannot be part of a subject, which is written as /O=Example/CN=eyaml", part);
    }
  }
  return name;
}

std::string self_signed_pem(const pki::PrivateKey& key, const NewKeys& wanted) {
  constexpr int kLifetimeDays = 50 * 365;
  const EVP_MD* digest = EVP_get_digestbyname(wanted.digest.c_str());
  if (digest == nullptr) throw Error("eyaml-digest", "there is no digest '{}'", wanted.digest);
  const Owned<X509_NAME> name = parse_subject(wanted.subject);
  const Owned<X509> owned(X509_new(), X509_free);
  X509* certificate = owned.get();
  // Envelopes name their recipient by issuer and serial number. With these, both are as hiera-eyaml 3 makes them.
  require_success(
      X509_set_version(certificate, X509_VERSION_3) == 1 &&
          ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
          X509_set_subject_name(certificate, name.get()) == 1 && X509_set_issuer_name(certificate, name.get()) == 1 &&
          X509_gmtime_adj(X509_getm_notBefore(certificate), 0) != nullptr &&
          X509_time_adj_ex(X509_getm_notAfter(certificate), kLifetimeDays, 0, nullptr) != nullptr &&
          X509_set_pubkey(certificate, key.handle()) == 1 && X509_sign(certificate, key.handle(), digest) > 0,
      "make the public key's certificate");
  return pki::Certificate::share(certificate).pem();
}

}  // namespace

Keys::Keys(Hash options) : options_(std::move(options)) {
  for (const auto& [name, value] : options_) {
    if (name.as_string().starts_with("pkcs7_private_key")) private_options_.set(name, value);
  }
}

std::string Keys::encrypt(std::string_view plain) {
  if (!recipient_) recipient_ = read_recipient(options_);
  const Owned<STACK_OF(X509)> recipients(sk_X509_new_null(), [](STACK_OF(X509) * stack) { sk_X509_free(stack); });
  sk_X509_push(recipients.get(), recipient_->handle());
  const Owned<PKCS7> message(
      PKCS7_encrypt(recipients.get(), pki::memory_reader(plain).get(), EVP_aes_256_cbc(), PKCS7_BINARY), PKCS7_free);
  require_success(message != nullptr, "encrypt with pkcs7_public_key");
  return pki::written_string([&](BIO* out) { return i2d_PKCS7_bio(out, message.get()); });
}

std::string Keys::decrypt(std::string_view envelope) { return decryptor_.decrypt_envelope(envelope, private_options_); }

void create_keys(const NewKeys& wanted) {
  if (absolute_path(wanted.private_path) == absolute_path(wanted.public_path)) {
    throw Error("eyaml-keys", "the two keys cannot both be {}", wanted.public_path);
  }
  const pki::PrivateKey key = pki::PrivateKey::generate_rsa(wanted.bits);
  const std::string certificate = self_signed_pem(key, wanted);
  for (const std::string& path : {wanted.private_path, wanted.public_path})
    make_parent_directories(absolute_path(path));
  // The private key comes first: nothing must be encrypted for a key that was never saved.
  write_file_atomically(absolute_path(wanted.private_path), key.pem(), 0600, {.sync_directory = true});
  write_file_atomically(absolute_path(wanted.public_path), certificate, 0644, {.sync_directory = true});
}

}  // namespace bunraku::eyaml
