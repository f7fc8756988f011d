#include <openssl/err.h>

#include "pki/openssl.h"

namespace bunraku::pki {
namespace {

Owned<X509_EXTENSION> string_extension(const Extension& extension) {
  const Owned<ASN1_STRING> text(ASN1_UTF8STRING_new(), ASN1_STRING_free);
  ASN1_STRING_set(text.get(), extension.value.data(), static_cast<int>(extension.value.size()));
  const Owned<ASN1_STRING> wrapped(ASN1_item_pack(text.get(), ASN1_ITEM_rptr(ASN1_UTF8STRING), nullptr),
                                   ASN1_STRING_free);
  return {X509_EXTENSION_create_by_OBJ(nullptr, oid_object(extension.oid).get(), 0, wrapped.get()),
          X509_EXTENSION_free};
}

void add_requested_extensions(X509_REQ* request, const RequestContents& contents) {
  const Owned<ExtensionStack> all = own_extensions(sk_X509_EXTENSION_new_null());
  for (const Extension& extension : contents.extensions) {
    sk_X509_EXTENSION_push(all.get(), string_extension(extension).release());
  }
  if (!contents.alt_names.empty()) {
    sk_X509_EXTENSION_push(all.get(), alt_names_extension(contents.alt_names, contents.name).release());
  }
  if (sk_X509_EXTENSION_num(all.get()) == 0) return;
  require_success(X509_REQ_add_extensions(request, all.get()) == 1, "add extensions to a request");
}

void add_request_attribute(X509_REQ* request, const Extension& attribute) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(attribute.value.data());
  const auto size = static_cast<int>(attribute.value.size());
  // Puppet writes a PrintableString whatever the text, which stricter readers then refuse.
  const int type =
      ASN1_PRINTABLE_type(bytes, size) == V_ASN1_PRINTABLESTRING ? V_ASN1_PRINTABLESTRING : V_ASN1_UTF8STRING;
  require_success(X509_REQ_add1_attr_by_OBJ(request, oid_object(attribute.oid).get(), type, bytes, size) == 1,
                  "add the attribute " + attribute.oid);
}

}  // namespace

CertificateRequest::CertificateRequest(X509_REQ* owned) : request_(owned, X509_REQ_free) {}

CertificateRequest CertificateRequest::create(const RequestContents& contents, const PrivateKey& key) {
  const CertificateRequest draft(X509_REQ_new());
  X509_REQ* request = draft.handle();
  for (const Extension& attribute : contents.attributes) add_request_attribute(request, attribute);
  add_requested_extensions(request, contents);
  require_success(X509_REQ_set_subject_name(request, name_with(contents.name).get()) == 1 &&
                      X509_REQ_set_pubkey(request, key.handle()) == 1 &&
                      X509_REQ_sign(request, key.handle(), EVP_sha256()) > 0,
                  "sign a certificate request");
  return parse(draft.pem(), "the new request");
}

CertificateRequest CertificateRequest::parse(std::string_view pem, std::string_view origin) {
  char no_password[] = "";
  X509_REQ* request = PEM_read_bio_X509_REQ(memory_reader(pem).get(), nullptr, nullptr, no_password);
  if (request == nullptr) throw invalid_pem(origin, "a certificate request");
  return CertificateRequest(request);
}

std::string CertificateRequest::name() const { return common_name_in(X509_REQ_get_subject_name(handle())); }

std::vector<std::string> CertificateRequest::alt_names() const {
  return alt_names_in(own_extensions(X509_REQ_get_extensions(handle())).get());
}

std::string CertificateRequest::fingerprint(Digest::Algorithm algorithm) const {
  return fingerprint_of(written_string([&](BIO* out) { return i2d_X509_REQ_bio(out, handle()); }), algorithm);
}

bool CertificateRequest::has_attribute(std::string_view oid) const {
  return X509_REQ_get_attr_by_OBJ(handle(), oid_object(std::string(oid)).get(), -1) >= 0;
}

std::vector<Extension> CertificateRequest::extensions() const {
  const Owned<ExtensionStack> all = own_extensions(X509_REQ_get_extensions(handle()));
  std::vector<Extension> found;
  for (int i = 0; i < sk_X509_EXTENSION_num(all.get()); ++i) {
    X509_EXTENSION* extension = sk_X509_EXTENSION_value(all.get(), i);
    if (OBJ_obj2nid(X509_EXTENSION_get_object(extension)) == NID_subject_alt_name) continue;
    found.push_back(read_extension(extension));
  }
  return found;
}

bool CertificateRequest::is_self_consistent() const {
  EVP_PKEY* key = X509_REQ_get0_pubkey(handle());
  const bool verified = key != nullptr && X509_REQ_verify(handle(), key) == 1;
  ERR_clear_error();
  return verified;
}

std::string CertificateRequest::pem() const {
  return written_string([&](BIO* out) { return PEM_write_bio_X509_REQ(out, handle()); });
}

}  // namespace bunraku::pki
