#include "client/credentials.h"

#include "environment/settings.h"
#include "pki/pki_files.h"
#include "support/error.h"
#include "support/files.h"

namespace bunraku::remote {
namespace {

Error not_enrolled(const Settings& settings, std::string_view setting) {
  return Error("not-enrolled", "this machine is not enrolled with a CA: {} is missing", settings.string(setting))
      .note("'ssl bootstrap' enrols it");
}

std::string required_ssl_file(const Settings& settings, std::string_view setting) {
  std::optional<std::string> contents = read_file_if_present(settings.string(setting));
  if (!contents) throw not_enrolled(settings, setting);
  return std::move(*contents);
}

std::optional<std::string_view> first_missing_file(const Settings& settings) {
  for (const std::string_view setting : {"localcacert", "hostcrl", "hostprivkey", "hostcert"}) {
    if (setting == "hostcrl" && pki::revocation_depth(settings) == pki::Revocation::None) continue;
    if (!path_exists(settings.string(setting))) return setting;
  }
  return std::nullopt;
}

}  // namespace

bool is_enrolled(const Settings& settings) { return !first_missing_file(settings); }

TlsFiles enrolled_tls(const Settings& settings) {
  if (const auto missing = first_missing_file(settings)) throw not_enrolled(settings, *missing);
  return TlsFiles::of_site(settings).with_own_certificate(settings);
}

std::vector<pki::Certificate> trusted_authorities(const Settings& settings) {
  return pki::Certificate::parse_all(required_ssl_file(settings, "localcacert"), settings.string("localcacert"));
}

std::vector<pki::RevocationList> known_revocations(const Settings& settings) {
  if (pki::revocation_depth(settings) == pki::Revocation::None) return {};
  return pki::RevocationList::parse_all(required_ssl_file(settings, "hostcrl"), settings.string("hostcrl"));
}

std::vector<pki::Certificate> verify_own_certificate(const Settings& settings, const pki::Certificate& certificate) {
  const std::optional<pki::PrivateKey> key = pki::read_key(settings, settings.string("hostprivkey"));
  if (!key) throw not_enrolled(settings, "hostprivkey");
  if (!certificate.belongs_to(*key)) {
    throw Error("certificate-key-mismatch", "The certificate for '{}' does not match its private key",
                certificate.subject())
        .note(fmt::format("to enrol afresh, run 'ca clean --certname {}' on the server and 'ssl clean' here",
                          certificate.name()));
  }
  return pki::verify_chain(certificate, trusted_authorities(settings), known_revocations(settings),
                           pki::revocation_depth(settings));
}

pki::Certificate own_certificate(const Settings& settings) {
  return pki::Certificate::parse(required_ssl_file(settings, "hostcert"), settings.string("hostcert"));
}

}  // namespace bunraku::remote
