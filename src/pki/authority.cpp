#include "pki/authority.h"

#include <algorithm>

#include "environment/settings.h"
#include "pki/oids.h"
#include "pki/pki_files.h"
#include "pki/signing_rules.h"
#include "support/error.h"
#include "support/log.h"
#include "support/ranges.h"

namespace bunraku::pki {
namespace {

std::optional<std::string> read_if_named(const std::optional<std::string>& path) {
  return path ? read_file_if_present(*path) : std::nullopt;
}

bool remove_if_named(const std::optional<std::string>& path) { return path && remove_file(*path); }

CertificateRequest parse_submission(std::string_view pem) {
  constexpr size_t kLargestRequest = 65536;
  if (pem.size() > kLargestRequest) {
    throw Error(errors::kCaRequestInvalid, "a certificate request may take {} bytes at most", kLargestRequest);
  }
  try {
    return CertificateRequest::parse(pem, "the submission");
  } catch (const Error& error) {
    throw Error(errors::kCaRequestInvalid, "{}", error.message());
  }
}

}  // namespace

Authority::Authority(const Settings& settings) : settings_(settings), directory_(settings) {
  if (!exists(settings)) {
    throw Error("ca-missing", "there is no CA in {}", settings.string("cadir"))
        .note("'ca setup' makes one, and so does the server when it starts");
  }
  for (const std::string_view part : {"cacert", "cakey", "cacrl", "serial"}) {
    if (is_file(settings.string(part))) continue;
    throw Error("ca-incomplete", "the CA in {} lacks {}", settings.string("cadir"), settings.string(part))
        .note("restore the file; a new CA would lock out every enrolled agent");
  }
  chain_ = Certificate::parse_all(chain_pem(), settings.string("cacert"));
  options_ = read_ca_options(settings);
}

const Signer& Authority::signer() const {
  if (signer_) return *signer_;
  const std::string path = settings_.string("cakey");
  const PrivateKey key = PrivateKey::parse(read_file(path), path);
  const Certificate* own = find_where(chain_, [&](const Certificate& one) { return one.belongs_to(key); });
  if (own == nullptr) {
    throw Error("ca-incomplete", "{} is not the key of any certificate in {}", path, settings_.string("cacert"));
  }
  return signer_.emplace(*own, key);
}

std::string Authority::chain_pem() const { return read_file(settings_.string("cacert")); }

std::optional<std::string> Authority::certificate_pem(std::string_view name) const {
  return read_if_named(directory_.certificate_path(name));
}

std::optional<std::string> Authority::request_pem(std::string_view name) const {
  return read_if_named(directory_.request_path(name));
}

std::optional<Certificate> Authority::certificate_of(std::string_view name) const {
  const std::optional<std::string> path = directory_.certificate_path(name);
  return path ? read_certificate(*path) : std::nullopt;
}

std::optional<CertificateRequest> Authority::request_of(std::string_view name) const {
  const std::optional<std::string> path = directory_.request_path(name);
  return path ? read_request(*path) : std::nullopt;
}

void Authority::submit(std::string_view name, std::string_view pem) {
  const CertificateRequest request = parse_submission(pem);
  check_request_form(request, name);
  const Descriptor lock = directory_.lock();
  if (const auto known = status(name); known && !settings_.boolean("allow_duplicate_certs")) {
    throw Error(errors::kCaDuplicate, "{} {} {} certificate; ignoring certificate request", name,
                kDuplicateRequestWords, state_name(known->state));
  }
  write_public_file(settings_, directory_.request_path(name).value_or(""), request.pem());
}

bool Authority::autosign(std::string_view name) {
  const std::optional<CertificateRequest> judged = request_of(name);
  if (!judged) return false;
  check_request_form(*judged, name);
  if (!autosign_allows(settings_, *judged)) return false;
  const Descriptor lock = directory_.lock();
  // The verdict was on that very request, which may have been signed, cleaned or replaced meanwhile.
  const std::optional<CertificateRequest> waiting = request_of(name);
  if (!waiting || waiting->pem() != judged->pem()) return false;
  sign_request(*judged, policy());
  return true;
}

Certificate Authority::sign(std::string_view name, const SigningPolicy& policy) {
  const Descriptor lock = directory_.lock();
  const std::optional<CertificateRequest> request = request_of(name);
  if (!request && certificate_pem(name))
    throw Error(errors::kCaRefused, "{} has a certificate, and no request waits", name);
  if (!request) throw Error(errors::kCaNotFound, "Could not find certificate request for {}", name);
  check_request_form(*request, name);
  return sign_request(*request, policy);
}

/// The request goes last, so that a process killed on the way leaves it to be signed again.
Certificate Authority::sign_request(const CertificateRequest& request, const SigningPolicy& policy) {
  check_against_policy(request, policy);
  const bool short_lived =
      policy.lifetime == 0 && options_.renewal_lifetime_given && request.has_attribute(kAutoRenewOid);
  const int64_t lifetime = certificate_lifetime(settings_, short_lived ? options_.renewal_lifetime : policy.lifetime);
  const Signer& authority = signer();
  Certificate issued = record(authority.issue(request, directory_.take_serial(), lifetime));
  remove_if_named(directory_.request_path(request.name()));
  return issued;
}

/// The inventory goes first, so that no certificate exists that `revoke` would not know of.
Certificate Authority::record(const Certificate& issued) {
  directory_.add_to_inventory(issued);
  write_public_file(settings_, directory_.certificate_path(issued.name()).value_or(""), issued.pem());
  return issued;
}

Certificate Authority::renew(const Certificate& current) {
  if (!renews()) throw Error(errors::kCaNotFound, "this CA does not renew certificates");
  const int64_t lifetime = certificate_lifetime(settings_, options_.renewal_lifetime);
  const Descriptor lock = directory_.lock();
  const std::optional<Certificate> on_file = certificate_of(current.name());
  if (!current.is_from(signer().certificate()) || !on_file || !on_file->has_key_of(current) || is_revoked(current) ||
      is_revoked(*on_file) || current.not_after() < std::time(nullptr)) {
    throw Error(errors::kCaRefused, "this is not a valid certificate that the CA holds for {}", current.name());
  }
  return record(signer().issue(current, directory_.take_serial(), lifetime));
}

// The server may have been given its certname as a flag. Its certificate is then known by its key, rights and names.
void Authority::refuse_own_name(std::string_view name) const {
  const std::optional<Certificate> certificate = certificate_of(name);
  if (!certificate) return;
  const std::vector<Extension> extensions = certificate->puppet_extensions();
  const bool looks_like_server =
      certificate->alt_names().size() > 1 &&
      std::ranges::any_of(extensions, [](const Extension& one) { return one.oid == kCliAuthOid; }) &&
      path_exists(fmt::format("{}/{}.pem", settings_.string("privatekeydir"), name));
  if (name != settings_.string("certname") && !looks_like_server) return;
  throw Error(errors::kCaRefused,
              "{} is this server's own name, and no agent could reach it without that certificate; "
              "if that is meant, run the command on the server with --force",
              name);
}

bool Authority::remove(std::string_view name) {
  const Descriptor lock = directory_.lock();
  return remove_locked(name);
}

bool Authority::remove_locked(std::string_view name) {
  const bool had_request = remove_if_named(directory_.request_path(name));
  return remove_if_named(directory_.certificate_path(name)) || had_request;
}

bool Authority::remove_request(std::string_view name) {
  const Descriptor lock = directory_.lock();
  return remove_if_named(directory_.request_path(name));
}

bool Authority::clean(std::string_view name) {
  const Descriptor lock = directory_.lock();
  if (const std::optional<Certificate> certificate = certificate_of(name)) revoke_locked(*certificate, name);
  return remove_locked(name);
}

}  // namespace bunraku::pki
