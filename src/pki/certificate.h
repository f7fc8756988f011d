#pragma once

#include <cstdint>
#include <ctime>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/digest.h"

// OpenSSL's EVP_PKEY, X509, X509_REQ and X509_CRL.
struct evp_pkey_st;
struct x509_st;
struct X509_req_st;
struct X509_crl_st;

// Keys, certificates, requests and revocation lists. Each is an immutable handle that is cheap to copy. Text that does
// not parse throws Error "pem-invalid", which names `origin`: a path, or any words for where the text came from.
namespace bunraku::pki {

/// An extension of a certificate, or an extension or attribute of a request.
struct Extension {
  std::string oid;    ///< In dotted digits.
  std::string value;  ///< The text of a string; the raw bytes of anything else.
};

class PrivateKey {
 public:
  static PrivateKey generate_rsa(int bits);
  static PrivateKey generate_ec(const std::string& curve);
  /// Never prompts: an encrypted key needs its `password`.
  static PrivateKey parse(std::string_view pem, std::string_view origin, const std::string& password = "");

  /// Encrypted if there is a `password`.
  std::string pem(const std::string& password = "") const;
  std::string public_pem() const;
  evp_pkey_st* handle() const { return key_.get(); }

 private:
  explicit PrivateKey(evp_pkey_st* owned);
  std::shared_ptr<evp_pkey_st> key_;
};

class Certificate {
 public:
  /// Takes a reference of its own to `certificate`, such as a TLS peer's.
  static Certificate share(x509_st* certificate);
  /// The first in the text.
  static Certificate parse(std::string_view pem, std::string_view origin);
  /// At least one.
  static std::vector<Certificate> parse_all(std::string_view pem, std::string_view origin);

  /// The subject's common name, which is the certname; empty if there is none or it holds a NUL byte.
  std::string name() const;
  /// "CN=name", in the form of RFC 2253.
  std::string subject() const;
  /// Hexadecimal in upper case, with no leading zeros.
  std::string serial() const;
  time_t not_before() const;
  time_t not_after() const;
  /// "DNS:name" and "IP:address"; "other" for each of another kind.
  std::vector<std::string> alt_names() const;
  /// Those under Puppet's arc. oids.h gives them names, and makes `$trusted`.
  std::vector<Extension> puppet_extensions() const;
  /// "AB:CD:...".
  std::string fingerprint(Digest::Algorithm algorithm = Digest::Algorithm::Sha256) const;
  bool belongs_to(const PrivateKey& key) const;
  bool has_key_of(const Certificate& other) const;
  /// Whether `issuer` signed it.
  bool is_from(const Certificate& issuer) const;

  std::string pem() const;
  /// As `openssl x509 -text` shows it.
  std::string text() const;
  x509_st* handle() const { return certificate_.get(); }

 private:
  explicit Certificate(x509_st* owned);
  std::shared_ptr<x509_st> certificate_;
};

/// What a request asks for.
struct RequestContents {
  std::string name;
  /// "DNS:name", "IP:address" or a bare DNS name. If there are any, `name` is added.
  std::vector<std::string> alt_names;
  /// For the CA's eyes only, such as a challenge password.
  std::vector<Extension> attributes;
  /// To be copied into the certificate.
  std::vector<Extension> extensions;
};

class CertificateRequest {
 public:
  static CertificateRequest create(const RequestContents& contents, const PrivateKey& key);
  static CertificateRequest parse(std::string_view pem, std::string_view origin);

  // As for a certificate.
  std::string name() const;
  std::vector<std::string> alt_names() const;
  std::string fingerprint(Digest::Algorithm algorithm = Digest::Algorithm::Sha256) const;
  bool has_attribute(std::string_view oid) const;
  /// Every extension that it asks for, but for the alt names.
  std::vector<Extension> extensions() const;
  /// Whether it was signed by the key that it holds.
  bool is_self_consistent() const;

  std::string pem() const;
  X509_req_st* handle() const { return request_.get(); }

 private:
  explicit CertificateRequest(X509_req_st* owned);
  std::shared_ptr<X509_req_st> request_;
};

class RevocationList {
 public:
  static RevocationList share(X509_crl_st* list);
  /// At least one.
  static std::vector<RevocationList> parse_all(std::string_view pem, std::string_view origin);

  bool revokes(const Certificate& certificate) const;
  /// Whether `issuer` signed it.
  bool is_from(const Certificate& issuer) const;
  /// Goes up with each new edition.
  int64_t number() const;
  /// When clients begin to accept it.
  time_t start() const;
  /// When clients stop accepting it; 0 for never.
  time_t expiry() const;

  std::string pem() const;
  X509_crl_st* handle() const { return list_.get(); }

 private:
  explicit RevocationList(X509_crl_st* owned);
  std::shared_ptr<X509_crl_st> list_;
};

std::string pem_of(const std::vector<Certificate>& certificates);
std::string pem_of(const std::vector<RevocationList>& lists);

/// How much of a chain is checked against revocation lists: the setting `certificate_revocation`.
enum class Revocation : uint8_t { None, Leaf, Chain };

/// The chain from `certificate` up to a root among `authorities`. Throws Error `errors::kCertificateRevoked`, or
/// "certificate-invalid" with the reason.
std::vector<Certificate> verify_chain(const Certificate& certificate, const std::vector<Certificate>& authorities,
                                      const std::vector<RevocationList>& lists, Revocation revocation);

}  // namespace bunraku::pki
