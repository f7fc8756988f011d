
#include <algorithm>

#include "environment/settings.h"
#include "pki/authority.h"
#include "pki/ca_directory.h"
#include "pki/oids.h"
#include "pki/pki_files.h"
#include "pki/signer.h"
#include "pki/signing_rules.h"
#include "support/error.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku::pki {
namespace {

constexpr int64_t kRenewalMargin = 30 * kSecondsInDay;

/// While this file exists the CA has issued nothing, so one that was left half made can be made again.
std::string unfinished_marker(const Settings& settings) { return join_path(settings.string("cadir"), ".unfinished"); }

void write_new_authority(const Settings& settings) {
  constexpr int64_t kUsualLifetime = 15 * kSecondsInYear;
  constexpr size_t kNameDigits = 14;
  const int64_t lifetime = std::max(certificate_lifetime(settings, 0), kUsualLifetime);
  const auto bits = static_cast<int>(settings.integer("keylength"));
  const PrivateKey root_key = PrivateKey::generate_rsa(bits);
  const PrivateKey key = PrivateKey::generate_rsa(bits);
  const std::string root_name =
      settings.given("root_ca_name")
          ? settings.string("root_ca_name")
          : "Puppet Root CA: " + hex_digest(Digest::Algorithm::Sha256, root_key.public_pem()).substr(0, kNameDigits);
  if (root_name == settings.string("ca_name")) throw Error("ca-name", "ca_name and root_ca_name must differ");
  const Signer root = Signer::new_root(root_name, root_key, lifetime);
  const Signer intermediate = root.new_intermediate(settings.string("ca_name"), key, lifetime);
  const std::string lists = pem_of({intermediate.empty_list(), root.empty_list()});

  const std::string directory = settings.string("cadir");
  write_public_file(settings, unfinished_marker(settings), "");
  write_private_file(settings, join_path(directory, "root_key.pem"), root_key.pem());
  write_private_file(settings, settings.string("cakey"), key.pem());
  write_public_file(settings, settings.string("capub"), key.public_pem());
  write_public_file(settings, settings.string("cacert"), pem_of({intermediate.certificate(), root.certificate()}));
  write_public_file(settings, settings.string("cacrl"), lists);
  write_public_file(settings, join_path(directory, "infra_crl.pem"), lists);
  write_public_file(settings, join_path(directory, "infra_inventory.txt"), "");
  write_public_file(settings, join_path(directory, "infra_serials"), "");
  write_public_file(settings, settings.string("cert_inventory"), "");
  write_public_file(settings, settings.string("serial"), "0001");
  for (const std::string_view part : {"signeddir", "csrdir"}) make_pki_directory(settings, settings.string(part), 0755);
  remove_file(unfinished_marker(settings));
}

/// A key that is there is never replaced.
PrivateKey host_key(const Settings& settings) {
  std::optional<PrivateKey> key = read_key(settings, settings.string("hostprivkey"));
  if (!key) {
    key = generate_key(settings);
    write_private_file(settings, settings.string("hostprivkey"), key->pem());
  }
  write_public_file(settings, settings.string("hostpubkey"), key->public_pem());
  return *key;
}

CertificateRequest own_request(RequestContents contents, const PrivateKey& key, bool administers) {
  check_certname(contents.name);
  check_against_policy(CertificateRequest::create(contents, key),
                       {.allow_alt_names = true, .allow_authorization_extensions = true});
  if (administers) contents.extensions.push_back({std::string(kCliAuthOid), "true"});
  return CertificateRequest::create(contents, key);
}

void warn_of_missing_names(const Settings& settings, const Certificate& certificate) {
  const std::vector<std::string> held = certificate.alt_names();
  for (const std::string& name : settings.list("dns_alt_names")) {
    if (contains(held, name) || contains(held, "DNS:" + name)) continue;
    log::warning(fmt::format("dns_alt_names has {}, but the certificate {} does not; remove it to have a new one made",
                             name, settings.string("hostcert")));
  }
}

Error foreign_host_file(const Settings& settings, std::string_view setting) {
  return Error("ca-foreign", "{} belongs to another CA than the one in {}", settings.string(setting),
               settings.string("cadir"))
      .note("point cadir at that CA's directory, or give the server an ssldir of its own");
}

}  // namespace

bool Authority::exists(const Settings& settings) {
  const bool any = path_exists(settings.string("cacert")) || path_exists(settings.string("cakey")) ||
                   path_exists(settings.string("cacrl")) || path_exists(settings.string("serial"));
  return any && !path_exists(unfinished_marker(settings));
}

bool Authority::set_up(const Settings& settings) {
  if (exists(settings)) return false;
  make_pki_directory(settings, settings.string("cadir"), 0755);
  const Descriptor lock = CaDirectory(settings).lock();
  if (exists(settings)) return false;
  write_new_authority(settings);
  return true;
}

Certificate Authority::current_host_certificate() {
  const std::string path = settings_.string("hostcert");
  const std::string key_path = settings_.string("hostprivkey");
  const int64_t lifetime = certificate_lifetime(settings_, 0);
  const std::optional<Certificate> held = read_certificate(path);
  if (!held) {
    std::vector<std::string> names = settings_.list("dns_alt_names");
    if (names.empty()) names = {"puppet"};
    RequestContents contents = configured_request(settings_, settings_.string("certname"), std::move(names));
    const PrivateKey key = host_key(settings_);
    return record(signer().issue(own_request(std::move(contents), key, true), directory_.take_serial(), lifetime));
  }
  const std::optional<PrivateKey> key = read_key(settings_, key_path);
  if (!key || !held->belongs_to(*key)) throw Error("host-key", "the key of {} is not in {}", path, key_path);
  if (!held->is_from(signer().certificate())) throw foreign_host_file(settings_, "hostcert");
  if (is_revoked(*held)) {
    throw Error("host-revoked", "the server's own certificate has been revoked")
        .note(fmt::format("remove {} and {} to have a new one made", path, key_path));
  }
  warn_of_missing_names(settings_, *held);
  const time_t now = std::time(nullptr);
  if (held->not_before() > now) {
    const std::optional<Certificate> reissued = certificate_of(held->name());
    if (reissued && reissued->has_key_of(*held) && reissued->not_before() <= now) return *reissued;
  }
  if (held->not_after() - now > std::min(kRenewalMargin, lifetime / 2)) return *held;
  log::notice(fmt::format("Renewing the certificate of {}", held->name()));
  return record(signer().issue(*held, directory_.take_serial(), lifetime));
}

/// Signs again what a clock that was ahead dated in the future. Each keeps its expiry, so nothing is lost if it is the
/// present clock that is wrong.
void Authority::reissue_postdated() {
  const time_t now = std::time(nullptr);
  if (now < signer().certificate().not_before()) return;
  const auto postdated = [&](const RevocationList& list) {
    return list.start() > now && list.is_from(signer().certificate());
  };
  if (std::ranges::any_of(lists(), postdated)) {
    log::notice("Signing the revocation list again, since it is dated in the future");
    replace_own_list({});
  }
  for (const std::string& name : directory_.names_valid_only_after(now)) {
    const std::optional<Certificate> held = certificate_of(name);
    if (!held || held->not_before() <= now || is_revoked(*held)) continue;
    log::notice(fmt::format("Signing the certificate of {} again, since it is dated in the future", name));
    record(signer().issue(*held, directory_.take_serial(), held->not_after() - now));
  }
}

void Authority::ensure_host_certificate() {
  const Descriptor lock = directory_.lock();
  const auto update = [&](std::string_view setting, const std::string& text) {
    const std::string path = settings_.string(setting);
    if (read_file_if_present(path) != text) write_public_file(settings_, path, text);
  };
  const std::string trusted_path = settings_.string("localcacert");
  if (const std::optional<std::string> pem = read_file_if_present(trusted_path)) {
    const std::vector<Certificate> trusted = Certificate::parse_all(*pem, trusted_path);
    if (std::ranges::none_of(trusted, [&](const auto& one) { return chain_.front().is_from(one); })) {
      throw foreign_host_file(settings_, "localcacert");
    }
  } else {
    update("localcacert", chain_pem());
  }
  reissue_postdated();
  const Certificate certificate = current_host_certificate();
  const std::optional<Certificate> held = read_certificate(settings_.string("hostcert"));
  if (!held || held->serial() != certificate.serial()) update("hostcert", certificate.pem());
  const auto expires_soon = [&](const RevocationList& list) {
    return list.expiry() != 0 && list.expiry() - std::time(nullptr) < kRenewalMargin &&
           list.is_from(signer().certificate());
  };
  if (std::ranges::any_of(lists(), expires_soon)) replace_own_list({});
  update("hostcrl", crl_pem());
}

Certificate Authority::generate(const std::string& name, const std::vector<std::string>& alt_names, bool administers,
                                int64_t lifetime) {
  check_certname(name);
  lifetime = certificate_lifetime(settings_, lifetime);
  const auto file_in = [&](std::string_view directory) {
    return join_path(settings_.string(directory), name + ".pem");
  };
  const auto refuse_duplicate = [&] {
    if (const auto known = status(name)) {
      throw Error(errors::kCaDuplicate, "{} already has a {} certificate; clean it first", name,
                  state_name(known->state));
    }
  };
  refuse_duplicate();
  RequestContents contents = configured_request(settings_, name, alt_names);
  // Making a key takes seconds, in which agents may be waiting to enrol.
  const std::optional<PrivateKey> held = read_key(settings_, file_in("privatekeydir"));
  const PrivateKey key = held ? *held : generate_key(settings_);
  const CertificateRequest request = own_request(std::move(contents), key, administers);
  const Descriptor lock = directory_.lock();
  refuse_duplicate();
  if (!held) write_private_file(settings_, file_in("privatekeydir"), key.pem());
  write_public_file(settings_, file_in("publickeydir"), key.public_pem());
  Certificate issued = record(signer().issue(request, directory_.take_serial(), lifetime));
  write_public_file(settings_, file_in("certdir"), issued.pem());
  return issued;
}

}  // namespace bunraku::pki
