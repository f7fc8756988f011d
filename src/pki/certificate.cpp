#include "pki/certificate.h"

#include <openssl/err.h>

#include "pki/openssl.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::pki {

Certificate::Certificate(X509* owned) : certificate_(owned, X509_free) {}

Certificate Certificate::share(X509* certificate) {
  X509_up_ref(certificate);
  return Certificate(certificate);
}

Certificate Certificate::parse(std::string_view pem, std::string_view origin) { return parse_all(pem, origin).front(); }

std::vector<Certificate> Certificate::parse_all(std::string_view pem, std::string_view origin) {
  const Owned<BIO> reader = memory_reader(pem);
  std::vector<Certificate> all;
  char no_password[] = "";
  while (X509* next = PEM_read_bio_X509(reader.get(), nullptr, nullptr, no_password)) all.push_back(Certificate(next));
  if (!reached_end_of_pem() || all.empty()) throw invalid_pem(origin, "a certificate");
  return all;
}

std::string Certificate::name() const { return common_name_in(X509_get_subject_name(handle())); }

std::string Certificate::subject() const {
  return written_string([&](BIO* out) {
    return X509_NAME_print_ex(out, X509_get_subject_name(handle()), 0, XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB) + 1;
  });
}

std::string Certificate::serial() const { return serial_string(X509_get0_serialNumber(handle())); }
time_t Certificate::not_before() const { return time_in(X509_get0_notBefore(handle())); }
time_t Certificate::not_after() const { return time_in(X509_get0_notAfter(handle())); }
std::vector<std::string> Certificate::alt_names() const { return alt_names_in(X509_get0_extensions(handle())); }

std::vector<Extension> Certificate::puppet_extensions() const {
  std::vector<Extension> found;
  for (int i = 0; i < X509_get_ext_count(handle()); ++i) {
    X509_EXTENSION* extension = X509_get_ext(handle(), i);
    if (is_puppet_oid(oid_of_extension(extension))) found.push_back(read_extension(extension));
  }
  return found;
}

std::string Certificate::fingerprint(Digest::Algorithm algorithm) const {
  return fingerprint_of(written_string([&](BIO* out) { return i2d_X509_bio(out, handle()); }), algorithm);
}

bool Certificate::belongs_to(const PrivateKey& key) const { return same_key(X509_get0_pubkey(handle()), key.handle()); }

bool Certificate::has_key_of(const Certificate& other) const {
  return same_key(X509_get0_pubkey(handle()), X509_get0_pubkey(other.handle()));
}

bool Certificate::is_from(const Certificate& issuer) const {
  const bool verified = X509_verify(handle(), X509_get0_pubkey(issuer.handle())) == 1;
  ERR_clear_error();
  return verified;
}

std::string Certificate::pem() const {
  return written_string([&](BIO* out) { return PEM_write_bio_X509(out, handle()); });
}

std::string Certificate::text() const {
  return written_string([&](BIO* out) { return X509_print_ex(out, handle(), XN_FLAG_SEP_CPLUS_SPC, 0); });
}

RevocationList::RevocationList(X509_CRL* owned) : list_(owned, X509_CRL_free) {}

RevocationList RevocationList::share(X509_CRL* list) {
  X509_CRL_up_ref(list);
  return RevocationList(list);
}

std::vector<RevocationList> RevocationList::parse_all(std::string_view pem, std::string_view origin) {
  const Owned<BIO> reader = memory_reader(pem);
  std::vector<RevocationList> all;
  char no_password[] = "";
  while (X509_CRL* next = PEM_read_bio_X509_CRL(reader.get(), nullptr, nullptr, no_password)) {
    all.push_back(RevocationList(next));
  }
  if (!reached_end_of_pem() || all.empty()) throw invalid_pem(origin, "a revocation list");
  return all;
}

bool RevocationList::revokes(const Certificate& certificate) const {
  X509_REVOKED* entry = nullptr;
  return X509_CRL_get0_by_cert(handle(), &entry, certificate.handle()) == 1;
}

bool RevocationList::is_from(const Certificate& issuer) const {
  const bool verified = X509_CRL_verify(handle(), X509_get0_pubkey(issuer.handle())) == 1;
  ERR_clear_error();
  return verified;
}

int64_t RevocationList::number() const {
  const Owned<ASN1_INTEGER> number(
      static_cast<ASN1_INTEGER*>(X509_CRL_get_ext_d2i(handle(), NID_crl_number, nullptr, nullptr)), ASN1_INTEGER_free);
  return number ? ASN1_INTEGER_get(number.get()) : 0;
}

time_t RevocationList::start() const { return time_in(X509_CRL_get0_lastUpdate(handle())); }
time_t RevocationList::expiry() const { return time_in(X509_CRL_get0_nextUpdate(handle())); }

std::string RevocationList::pem() const {
  return written_string([&](BIO* out) { return PEM_write_bio_X509_CRL(out, handle()); });
}

std::string pem_of(const std::vector<Certificate>& certificates) {
  return join(strings_of(certificates, &Certificate::pem), "");
}

std::string pem_of(const std::vector<RevocationList>& lists) {
  return join(strings_of(lists, &RevocationList::pem), "");
}

std::vector<Certificate> verify_chain(const Certificate& certificate, const std::vector<Certificate>& authorities,
                                      const std::vector<RevocationList>& lists, Revocation revocation) {
  const Owned<X509_STORE> store(X509_STORE_new(), X509_STORE_free);
  for (const Certificate& authority : authorities) X509_STORE_add_cert(store.get(), authority.handle());
  for (const RevocationList& list : lists) X509_STORE_add_crl(store.get(), list.handle());
  if (revocation != Revocation::None) X509_STORE_set_flags(store.get(), X509_V_FLAG_CRL_CHECK);
  if (revocation == Revocation::Chain) X509_STORE_set_flags(store.get(), X509_V_FLAG_CRL_CHECK_ALL);
  const Owned<X509_STORE_CTX> context(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  require_success(X509_STORE_CTX_init(context.get(), store.get(), certificate.handle(), nullptr) == 1,
                  "verify a certificate");
  if (X509_verify_cert(context.get()) != 1) {
    ERR_clear_error();
    X509* invalid = X509_STORE_CTX_get_current_cert(context.get());
    const int reason = X509_STORE_CTX_get_error(context.get());
    throw Error(reason == X509_V_ERR_CERT_REVOKED ? errors::kCertificateRevoked : "certificate-invalid",
                "the certificate '{}' failed verification: {}",
                (invalid != nullptr ? Certificate::share(invalid) : certificate).subject(),
                X509_verify_cert_error_string(reason));
  }
  const STACK_OF(X509)* found = X509_STORE_CTX_get0_chain(context.get());
  std::vector<Certificate> chain;
  chain.reserve(sk_X509_num(found));
  for (int i = 0; i < sk_X509_num(found); ++i) chain.push_back(Certificate::share(sk_X509_value(found, i)));
  return chain;
}

}  // namespace bunraku::pki
