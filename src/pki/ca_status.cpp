#include <algorithm>
#include <cstdlib>

#include "pki/authority.h"
#include "pki/ca_directory.h"
#include "pki/oids.h"
#include "support/error.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku::pki {
namespace {

/// Anyone may send a request, so its strings are not trusted to be UTF-8 or to be harmless on a terminal.
Value printable_string(std::string text) {
  const bool valid = !utf8::find_invalid(text);
  std::ranges::replace_if(text, [&](unsigned char c) { return c < ' ' || (c > '~' && !valid); }, '?');
  return Value::string(text);
}

template <class Document>
void describe(Hash& data, const Document& document, const std::vector<Extension>& extensions) {
  Array names;
  Array dns_names;
  for (const std::string& name : document.alt_names()) {
    names.push_back(printable_string(name));
    if (name.starts_with("DNS:")) dns_names.push_back(names.back());
  }
  Hash granted;
  for (const auto& [oid, value] : extensions) {
    if (oid.starts_with(kAuthorizationArc)) granted.set(OidNames().name_of(oid), printable_string(value));
  }
  const Value usual = Value::string(document.fingerprint());
  Hash fingerprints{{"SHA1", Value::string(document.fingerprint(Digest::Algorithm::Sha1))},
                    {"SHA256", usual},
                    {"SHA512", Value::string(document.fingerprint(Digest::Algorithm::Sha512))},
                    {"default", usual}};
  data.set("dns_alt_names", Value::array(std::move(dns_names)))
      .set("subject_alt_names", Value::array(std::move(names)))
      .set("authorization_extensions", Value::hash(std::move(granted)))
      .set("fingerprint", usual)
      .set("fingerprints", Value::hash(std::move(fingerprints)));
}

}  // namespace

std::string_view state_name(CertificateState state) {
  if (state == CertificateState::Requested) return "requested";
  return state == CertificateState::Signed ? "signed" : "revoked";
}

Value CertificateStatus::to_data() const {
  constexpr int kSerialBase = 16;
  Hash data{{"name", Value::string(name)}, {"state", Value::string(state_name(state))}};
  if (request) describe(data, *request, request->extensions());
  if (certificate) {
    describe(data, *certificate, certificate->puppet_extensions());
    data.set("not_after", Value::string(ca_time(certificate->not_after())))
        .set("not_before", Value::string(ca_time(certificate->not_before())))
        .set("serial_number", Value::integer(std::strtoll(certificate->serial().c_str(), nullptr, kSerialBase)));
  }
  return Value::hash(std::move(data));
}

CertificateStatus Authority::status_of(std::string_view name, const Certificate& certificate) const {
  return {.name = std::string(name),
          .state = is_revoked(certificate) ? CertificateState::Revoked : CertificateState::Signed,
          .certificate = certificate};
}

std::optional<CertificateStatus> Authority::status(std::string_view name) const {
  // The request is read first, or one that is being signed could be missed in both directories.
  std::optional<CertificateRequest> request = request_of(name);
  if (const std::optional<Certificate> certificate = certificate_of(name)) return status_of(name, *certificate);
  if (!request) return std::nullopt;
  return CertificateStatus{.name = std::string(name), .request = std::move(request)};
}

std::vector<CertificateStatus> Authority::statuses(std::optional<CertificateState> only) const {
  std::vector<CertificateStatus> found;
  const auto add_each = [&](const std::vector<std::string>& names, bool requests) {
    for (const std::string& name : names) {
      try {
        if (auto request = requests ? request_of(name) : std::nullopt) found.push_back({name, {}, std::move(request)});
        if (auto issued = requests ? std::nullopt : certificate_of(name)) found.push_back(status_of(name, *issued));
      } catch (const Error& error) {
        log::warning(fmt::format("skipping {}: {}", name, error.message()));
      }
    }
  };
  if (!only || only == CertificateState::Requested) add_each(directory_.request_names(), true);
  if (only != CertificateState::Requested) {
    (void)lists();  // A list that cannot be read is an error of the CA, and not of each certificate.
    add_each(directory_.certificate_names(), false);
  }
  std::erase_if(found, [&](const CertificateStatus& status) { return only && status.state != only; });
  return found;
}

}  // namespace bunraku::pki
