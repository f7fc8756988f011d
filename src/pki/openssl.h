#pragma once

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pki/certificate.h"
#include "support/error.h"
#include "support/function_ref.h"

// What the sources of this directory share in calling OpenSSL. Outside it, the server's TLS and eyaml include this.
namespace bunraku::pki {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;
using ExtensionStack = STACK_OF(X509_EXTENSION);

/// Throws Error "cannot ACTION: REASON" unless `succeeded`.
void require_success(bool succeeded, std::string_view action);
Error invalid_pem(std::string_view origin, std::string_view what);

/// Reads from `text`, which must outlive it.
Owned<BIO> memory_reader(std::string_view text);
/// What `write` writes. It returns a positive number unless it fails.
std::string written_string(FunctionRef<int(BIO*)> write);
/// Whether the last PEM read failed only for want of another block.
bool reached_end_of_pem();

Owned<ASN1_OBJECT> oid_object(const std::string& oid);
std::string oid_string(const ASN1_OBJECT* object);
std::string oid_of_extension(X509_EXTENSION* extension);
bool is_puppet_oid(std::string_view oid);
Extension read_extension(X509_EXTENSION* extension);
Owned<ExtensionStack> own_extensions(ExtensionStack* extensions);

Owned<X509_NAME> name_with(std::string_view common_name);
std::string common_name_in(const X509_NAME* name);
std::vector<std::string> alt_names_in(const ExtensionStack* extensions);
/// `names` and `own_name`, each once. Throws Error for a malformed address.
Owned<X509_EXTENSION> alt_names_extension(std::vector<std::string> names, const std::string& own_name);

bool same_key(const EVP_PKEY* one, const EVP_PKEY* other);
std::string fingerprint_of(std::string_view der, Digest::Algorithm algorithm);
time_t time_in(const ASN1_TIME* time);
std::string serial_string(const ASN1_INTEGER* serial);
Owned<ASN1_INTEGER> serial_number(const std::string& hexadecimal);

}  // namespace bunraku::pki
