#include "pki/openssl.h"

#include <arpa/inet.h>
#include <openssl/err.h>

#include <algorithm>

#include "pki/oids.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::pki {
namespace {

std::string_view bytes_in(const ASN1_STRING* text) {
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(text)), static_cast<size_t>(ASN1_STRING_length(text))};
}

std::optional<std::string> as_utf8(const ASN1_STRING* text) {
  unsigned char* converted = nullptr;
  const int length = ASN1_STRING_to_UTF8(&converted, text);
  if (length < 0) return std::nullopt;
  std::string result(reinterpret_cast<const char*>(converted), length);
  OPENSSL_free(converted);
  return result;
}

std::string alt_name_string(const GENERAL_NAME* name) {
  int type = 0;
  const auto* value = static_cast<const ASN1_STRING*>(GENERAL_NAME_get0_value(name, &type));
  if (type == GEN_DNS) return fmt::format("DNS:{}", bytes_in(value));
  const size_t size = type == GEN_IPADD ? bytes_in(value).size() : 0;
  if (size != sizeof(in_addr) && size != sizeof(in6_addr)) return "other";
  char address[INET6_ADDRSTRLEN];
  inet_ntop(size == sizeof(in_addr) ? AF_INET : AF_INET6, bytes_in(value).data(), address, sizeof address);
  return fmt::format("IP:{}", address);
}

/// The reason for OpenSSL's last failure. It empties the queue, or a later TLS call would take the failure as its own.
std::string openssl_reason() {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "OpenSSL gives no reason";
}

}  // namespace

void require_success(bool succeeded, std::string_view action) {
  if (!succeeded) throw Error("openssl-failed", "cannot {}: {}", action, openssl_reason());
}

Error invalid_pem(std::string_view origin, std::string_view what) {
  ERR_clear_error();
  return Error("pem-invalid", "{} does not hold {} in PEM form", origin, what);
}

Owned<BIO> memory_reader(std::string_view text) {
  return {BIO_new_mem_buf(text.empty() ? "" : text.data(), static_cast<int>(text.size())), BIO_vfree};
}

std::string written_string(FunctionRef<int(BIO*)> write) {
  const Owned<BIO> memory(BIO_new(BIO_s_mem()), BIO_vfree);
  require_success(memory && write(memory.get()) > 0, "encode a key or certificate");
  char* data = nullptr;
  const long length = BIO_get_mem_data(memory.get(), &data);
  return {data, static_cast<size_t>(length)};
}

bool reached_end_of_pem() {
  const bool ended = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ERR_clear_error();
  return ended;
}

Owned<ASN1_OBJECT> oid_object(const std::string& oid) {
  Owned<ASN1_OBJECT> object(OBJ_txt2obj(oid.c_str(), 1), ASN1_OBJECT_free);
  require_success(object != nullptr, "use the OID " + oid);
  return object;
}

std::string oid_string(const ASN1_OBJECT* object) {
  std::string oid(std::max(OBJ_obj2txt(nullptr, 0, object, 1), 0), '\0');
  OBJ_obj2txt(oid.data(), static_cast<int>(oid.size()) + 1, object, 1);
  return oid;
}

std::string oid_of_extension(X509_EXTENSION* extension) { return oid_string(X509_EXTENSION_get_object(extension)); }

bool is_puppet_oid(std::string_view oid) {
  return oid.starts_with(kRegisteredArc) || oid.starts_with(kPrivateArc) || oid.starts_with(kAuthorizationArc);
}

/// A value that is not one whole ASN.1 string is taken as raw bytes. Certificates that were issued to agents before
/// Puppet 3.7 have such values, and renewal copies them.
Extension read_extension(X509_EXTENSION* extension) {
  const ASN1_STRING* data = X509_EXTENSION_get_data(extension);
  const unsigned char* next = ASN1_STRING_get0_data(data);
  const Owned<ASN1_STRING> text(d2i_DISPLAYTEXT(nullptr, &next, ASN1_STRING_length(data)), ASN1_STRING_free);
  const Owned<ASN1_STRING> name(text ? nullptr : d2i_DIRECTORYSTRING(nullptr, &next, ASN1_STRING_length(data)),
                                ASN1_STRING_free);
  const bool whole = next == ASN1_STRING_get0_data(data) + ASN1_STRING_length(data) && (text || name);
  const std::optional<std::string> value = whole ? as_utf8(text ? text.get() : name.get()) : std::nullopt;
  ERR_clear_error();
  return {oid_of_extension(extension), value.value_or(std::string(bytes_in(data)))};
}

Owned<ExtensionStack> own_extensions(ExtensionStack* extensions) {
  return {extensions, [](ExtensionStack* all) { sk_X509_EXTENSION_pop_free(all, X509_EXTENSION_free); }};
}

Owned<X509_NAME> name_with(std::string_view common_name) {
  Owned<X509_NAME> name(X509_NAME_new(), X509_NAME_free);
  // Naming the string's type lifts the limit of 64 characters, which host names may pass.
  require_success(X509_NAME_add_entry_by_NID(name.get(), NID_commonName, V_ASN1_UTF8STRING,
                                             reinterpret_cast<const unsigned char*>(common_name.data()),
                                             static_cast<int>(common_name.size()), -1, 0) == 1,
                  "encode a name");
  return name;
}

std::string common_name_in(const X509_NAME* name) {
  const int index = X509_NAME_get_index_by_NID(name, NID_commonName, -1);
  if (index < 0) return "";
  const std::string text = as_utf8(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(name, index))).value_or("");
  return text.find('\0') == std::string::npos ? text : "";
}

std::vector<std::string> alt_names_in(const ExtensionStack* extensions) {
  int found = 0;
  const Owned<GENERAL_NAMES> names(
      static_cast<GENERAL_NAMES*>(X509V3_get_d2i(extensions, NID_subject_alt_name, &found, nullptr)),
      GENERAL_NAMES_free);
  ERR_clear_error();
  // -1 means that there is no such extension; with anything else it is malformed or repeated.
  if (!names && found != -1) return {"other"};
  const int count = std::max(sk_GENERAL_NAME_num(names.get()), 0);
  std::vector<std::string> texts(count);
  for (int i = 0; i < count; ++i) texts[i] = alt_name_string(sk_GENERAL_NAME_value(names.get(), i));
  return texts;
}

Owned<X509_EXTENSION> alt_names_extension(std::vector<std::string> names, const std::string& own_name) {
  names.push_back("DNS:" + own_name);
  for (std::string& name : names) {
    if (!name.starts_with("DNS:") && !name.starts_with("IP:")) name.insert(0, "DNS:");
  }
  sort_unique(names);
  const Owned<GENERAL_NAMES> all(GENERAL_NAMES_new(), GENERAL_NAMES_free);
  for (const std::string& name : names) {
    const std::string value = name.substr(name.find(':') + 1);
    GENERAL_NAME* one =
        a2i_GENERAL_NAME(nullptr, nullptr, nullptr, name.starts_with("IP:") ? GEN_IPADD : GEN_DNS, value.c_str(), 0);
    require_success(one != nullptr, "use the alt name " + name);
    sk_GENERAL_NAME_push(all.get(), one);
  }
  return {X509V3_EXT_i2d(NID_subject_alt_name, 0, all.get()), X509_EXTENSION_free};
}

bool same_key(const EVP_PKEY* one, const EVP_PKEY* other) {
  const bool same = one != nullptr && other != nullptr && EVP_PKEY_eq(one, other) == 1;
  ERR_clear_error();
  return same;
}

std::string fingerprint_of(std::string_view der, Digest::Algorithm algorithm) {
  const std::string digits = ascii_upper(hex_digest(algorithm, der));
  std::string text;
  for (size_t i = 0; i < digits.size(); i += 2) text.append(i > 0 ? ":" : "").append(digits, i, 2);
  return text;
}

time_t time_in(const ASN1_TIME* time) {
  tm fields{};
  return time != nullptr && ASN1_TIME_to_tm(time, &fields) == 1 ? timegm(&fields) : 0;
}

std::string serial_string(const ASN1_INTEGER* serial) {
  const std::string digits = ascii_upper(hex_encode(bytes_in(serial)));
  const size_t first = digits.find_first_not_of('0');
  return first == std::string::npos ? "0" : digits.substr(first);
}

Owned<ASN1_INTEGER> serial_number(const std::string& hexadecimal) {
  Owned<ASN1_INTEGER> serial(s2i_ASN1_INTEGER(nullptr, ("0x" + hexadecimal).c_str()), ASN1_INTEGER_free);
  require_success(serial != nullptr, "use the serial number " + hexadecimal);
  return serial;
}

}  // namespace bunraku::pki
