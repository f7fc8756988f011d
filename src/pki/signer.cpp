#include "pki/signer.h"

#include <algorithm>

#include "pki/openssl.h"

namespace bunraku::pki {
namespace {

Owned<ASN1_TIME> asn1_time(time_t time) { return {ASN1_TIME_set(nullptr, time), ASN1_TIME_free}; }

/// An extension in the words of openssl.cnf.
Owned<X509_EXTENSION> standard_extension(int kind, const char* text, X509* issuer, X509* subject) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, subject, nullptr, nullptr, 0);
  Owned<X509_EXTENSION> extension(X509V3_EXT_nconf_nid(nullptr, &context, kind, text), X509_EXTENSION_free);
  require_success(extension != nullptr, fmt::format("make the extension {}", OBJ_nid2sn(kind)));
  return extension;
}

/// A certificate that is not signed yet.
class Draft {
 public:
  /// Without an issuer it is its own.
  Draft(const std::string& name, EVP_PKEY* key, X509* issuer, uint64_t serial, int64_t lifetime)
      : issuer_(issuer != nullptr ? issuer : draft_.get()) {
    X509* draft = draft_.get();
    const time_t now = std::time(nullptr);
    require_success(X509_set_version(draft, X509_VERSION_3) == 1 &&
                        ASN1_INTEGER_set_uint64(X509_get_serialNumber(draft), serial) == 1 &&
                        X509_set_subject_name(draft, name_with(name).get()) == 1 &&
                        X509_set_issuer_name(draft, X509_get_subject_name(issuer_)) == 1 &&
                        X509_set1_notBefore(draft, asn1_time(now - kSecondsInDay).get()) == 1 &&
                        X509_set1_notAfter(draft, asn1_time(now + lifetime).get()) == 1 &&
                        X509_set_pubkey(draft, key) == 1,
                    "make a certificate for " + name);
    add(NID_subject_key_identifier, "hash");
    // The oldest Puppet CAs have no key identifier, and are referred to by name.
    add(NID_authority_key_identifier, issuer != nullptr ? "keyid,issuer" : "keyid:always");
  }

  void add(X509_EXTENSION* extension) {
    require_success(X509_add_ext(draft_.get(), extension, -1) == 1, "add an extension to a certificate");
  }
  void add(int kind, const char* text) { add(standard_extension(kind, text, issuer_, draft_.get()).get()); }

  Certificate sign_as_authority(const PrivateKey& key) {
    // A CA that was made while the clock was ahead would be of no use until that time came, and agents keep their copy.
    constexpr time_t kLongAgo = 1'577'836'800;  // 2020-01-01
    const time_t start = std::min(kLongAgo, std::time(nullptr) - kSecondsInDay);
    require_success(X509_set1_notBefore(draft_.get(), asn1_time(start).get()) == 1, "make a CA's certificate");
    add(NID_basic_constraints, "critical,CA:TRUE");
    add(NID_key_usage, "critical,keyCertSign,cRLSign");
    return sign(key);
  }

  Certificate sign_as_node(const ExtensionStack* wanted, const PrivateKey& key) {
    add(NID_basic_constraints, "critical,CA:FALSE");
    add(NID_key_usage, "critical,digitalSignature,keyEncipherment");
    add(NID_ext_key_usage, "critical,serverAuth,clientAuth");
    std::vector<std::string> names = alt_names_in(wanted);
    std::erase(names, "other");
    add(alt_names_extension(std::move(names), common_name_in(X509_get_subject_name(draft_.get()))).get());
    for (int i = 0; i < sk_X509_EXTENSION_num(wanted); ++i) {
      const Owned<X509_EXTENSION> copy(X509_EXTENSION_dup(sk_X509_EXTENSION_value(wanted, i)), X509_EXTENSION_free);
      // TLS libraries refuse a certificate with a critical extension that they do not know.
      X509_EXTENSION_set_critical(copy.get(), 0);
      if (is_puppet_oid(oid_of_extension(copy.get()))) add(copy.get());
    }
    return sign(key);
  }

 private:
  Certificate sign(const PrivateKey& key) {
    require_success(X509_sign(draft_.get(), key.handle(), EVP_sha256()) > 0, "sign a certificate");
    return Certificate::parse(Certificate::share(draft_.get()).pem(), "the new certificate");
  }

  Owned<X509> draft_{X509_new(), X509_free};
  X509* issuer_;
};

/// Every edition is in force from the start of its CA. One dated by a clock that was ahead would lock out each agent
/// that fetched it, and Puppet's agent could not fetch another. Clients tell editions apart by their numbers.
RevocationList sign_list(X509_CRL* list, int64_t number, time_t expiry, const Certificate& issuer,
                         const PrivateKey& key) {
  require_success(X509_CRL_set_version(list, X509_CRL_VERSION_2) == 1 &&
                      X509_CRL_add1_ext_i2d(list, NID_crl_number, serial_number(fmt::format("{:X}", number)).get(), 0,
                                            X509V3_ADD_REPLACE) == 1 &&
                      X509_CRL_set1_lastUpdate(list, asn1_time(issuer.not_before()).get()) == 1 &&
                      X509_CRL_set1_nextUpdate(list, asn1_time(expiry).get()) == 1 && X509_CRL_sort(list) == 1 &&
                      X509_CRL_sign(list, key.handle(), EVP_sha256()) > 0,
                  "sign a revocation list");
  return RevocationList::parse_all(RevocationList::share(list).pem(), "the new revocation list").front();
}

}  // namespace

Signer Signer::new_root(const std::string& name, const PrivateKey& key, int64_t lifetime) {
  return {Draft(name, key.handle(), nullptr, 1, lifetime).sign_as_authority(key), key};
}

Signer Signer::new_intermediate(const std::string& name, const PrivateKey& key, int64_t lifetime) const {
  return {Draft(name, key.handle(), certificate_.handle(), 2, lifetime).sign_as_authority(key_), key};
}

Certificate Signer::issue(const CertificateRequest& request, uint64_t serial, int64_t lifetime) const {
  return Draft(request.name(), X509_REQ_get0_pubkey(request.handle()), certificate_.handle(), serial, lifetime)
      .sign_as_node(own_extensions(X509_REQ_get_extensions(request.handle())).get(), key_);
}

Certificate Signer::issue(const Certificate& earlier, uint64_t serial, int64_t lifetime) const {
  return Draft(earlier.name(), X509_get0_pubkey(earlier.handle()), certificate_.handle(), serial, lifetime)
      .sign_as_node(X509_get0_extensions(earlier.handle()), key_);
}

RevocationList Signer::empty_list() const {
  const Owned<X509_CRL> list(X509_CRL_new(), X509_CRL_free);
  const auto key_id = standard_extension(NID_authority_key_identifier, "keyid:always", certificate_.handle(), nullptr);
  require_success(X509_CRL_set_issuer_name(list.get(), X509_get_subject_name(certificate_.handle())) == 1 &&
                      X509_CRL_add_ext(list.get(), key_id.get(), -1) == 1,
                  "make a revocation list");
  return sign_list(list.get(), 0, certificate_.not_after(), certificate_, key_);
}

RevocationList Signer::extend(const RevocationList& list, const std::vector<std::string>& serials) const {
  const Owned<X509_CRL> next(X509_CRL_dup(list.handle()), X509_CRL_free);
  const time_t now = std::time(nullptr);
  for (const std::string& serial : serials) {
    Owned<X509_REVOKED> entry(X509_REVOKED_new(), X509_REVOKED_free);
    require_success(X509_REVOKED_set_serialNumber(entry.get(), serial_number(serial).get()) == 1 &&
                        X509_REVOKED_set_revocationDate(entry.get(), asn1_time(now).get()) == 1 &&
                        X509_CRL_add0_revoked(next.get(), entry.release()) == 1,
                    "revoke the serial number " + serial);
  }
  constexpr int64_t kLeastListLifetime = 5 * kSecondsInYear;
  return sign_list(next.get(), list.number() + 1, std::max(list.expiry(), now + kLeastListLifetime), certificate_,
                   key_);
}

bool lists_serial(const RevocationList& list, const std::string& serial) {
  X509_REVOKED* entry = nullptr;
  return X509_CRL_get0_by_serial(list.handle(), &entry, serial_number(serial).get()) == 1;
}

}  // namespace bunraku::pki
