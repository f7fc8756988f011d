#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pki/ca_directory.h"
#include "pki/certificate.h"
#include "pki/signer.h"
#include "support/file_stamp.h"
#include "value/value.h"

namespace bunraku::pki {

enum class CertificateState : uint8_t { Requested, Signed, Revoked };
/// "requested", "signed" or "revoked".
std::string_view state_name(CertificateState state);

/// What the CA knows of one name.
struct CertificateStatus {
  std::string name;
  CertificateState state = CertificateState::Requested;
  /// One of these, by the state.
  std::optional<CertificateRequest> request;
  std::optional<Certificate> certificate;

  /// The body of the route `certificate_status`.
  Value to_data() const;
};

/// What the CA is willing to sign.
struct SigningPolicy {
  bool allow_alt_names = false;
  bool allow_authorization_extensions = false;
  /// Seconds of validity; 0 for `ca_ttl`, or five years.
  int64_t lifetime = 0;
};

/// From our settings, or else from puppetserver's ca.conf.
struct CaOptions {
  SigningPolicy policy;
  /// 0 if renewal is off.
  int64_t renewal_lifetime = 0;
  /// Whether the site chose that lifetime. It then holds for the first certificate too, if the agent can renew.
  bool renewal_lifetime_given = false;
};

/// In the answer to a request for a name that is taken, from puppetserver as from us. HTTP carries no error's name, so
/// agents know the case by these words.
constexpr std::string_view kDuplicateRequestWords = "already has a";

/// A certificate authority in Puppet's directory layout, which puppetserver can take back at any time.
///
/// All state is in the directory, and each change is made under a lock on it, so any number of processes may each have
/// an Authority, a forked copy too. A process that is killed at any point loses nothing and reuses no serial number.
///
/// A request that is refused throws an Error whose message is fit for the client, with one of these names:
///   "ca-request-invalid"  a bad name, or a request that is junk or for another name (400)
///   "ca-duplicate"        the name already has a request or a certificate (400)
///   "ca-not-found"        there is nothing of that name (404)
///   "ca-refused"          against the policy, or wrong for the name's state (409; 400 from `autosign`)
/// Any other Error is a problem with the directory. A lookup of a name that no certificate can have finds nothing.
class Authority {
 public:
  /// Whether `cadir` holds a CA, or part of one.
  static bool exists(const Settings& settings);
  /// Makes a root and an intermediate CA unless one exists, and says whether it did. It takes seconds.
  static bool set_up(const Settings& settings);

  /// Opens the CA in `cadir`. Throws Error "ca-missing" or "ca-incomplete". `settings` must outlive it.
  explicit Authority(const Settings& settings);

  /// Sees to it that `hostcert`, `hostprivkey`, `localcacert` and `hostcrl` are there for `certname`. A new certificate
  /// has `dns_alt_names` (or else `puppet`) and `pp_cli_auth`. One that exists is kept, and renewed if it has less than
  /// 30 days left. Throws Error if it is revoked, from another CA, or not its key's. It also signs anew the
  /// revocation list and any certificate that a clock which was ahead has dated in the future.
  void ensure_host_certificate();

  /// From the settings `allow_subject_alt_names` and `allow_authorization_extensions`, or else from the section
  /// `certificate-authority` of puppetserver's conf.d/ca.conf beside `confdir`.
  const SigningPolicy& policy() const { return options_.policy; }
  /// Whether agents may renew: `allow_auto_renewal`, from the same sources, and on by default. If not, the route
  /// answers 404.
  bool renews() const { return options_.renewal_lifetime > 0; }

  /// The signing certificate first, the root last.
  const std::vector<Certificate>& chain() const { return chain_; }
  std::string chain_pem() const;
  /// A list for each certificate of the chain, as it is on disk now.
  std::string crl_pem() const;
  /// Whether a list revokes it, as of now. It costs one `stat` unless the lists have changed.
  bool is_revoked(const Certificate& certificate) const;

  std::optional<std::string> certificate_pem(std::string_view name) const;
  std::optional<std::string> request_pem(std::string_view name) const;
  /// A certificate comes before a request of the same name.
  std::optional<CertificateStatus> status(std::string_view name) const;
  /// Requests and then certificates, each sorted by name. A file that does not parse is skipped with a warning.
  std::vector<CertificateStatus> statuses(std::optional<CertificateState> only = std::nullopt) const;

  /// Keeps a request until it is signed. Call `autosign` next.
  void submit(std::string_view name, std::string_view pem);
  /// Signs a waiting request if the setting `autosign` says so, and says whether it did. A policy program may take up
  /// to a minute, during which the directory is not locked.
  bool autosign(std::string_view name);
  Certificate sign(std::string_view name, const SigningPolicy& policy);
  /// Makes a key and a certificate, and writes them under `ssldir` as an agent of that name would. With `administers`
  /// the certificate has `pp_cli_auth`.
  Certificate generate(const std::string& name, const std::vector<std::string>& alt_names, bool administers = false,
                       int64_t lifetime = 0);
  /// The same name, key and extensions under a new serial number, for `auto_renewal_cert_ttl`. `current` is a peer's
  /// verified certificate; it must be from this CA, not revoked, and for the key that the CA has on file.
  Certificate renew(const Certificate& current);

  /// Throws Error "ca-refused" if the name is that of the CA's own server, which no agent could reach without its
  /// certificate.
  void refuse_own_name(std::string_view name) const;
  /// Revokes every certificate that the name was given and that has not expired, so earlier renewals too. False if
  /// they were all revoked already.
  bool revoke(std::string_view name);
  /// Deletes the name's certificate and request without revoking. False if it had neither.
  bool remove(std::string_view name);
  /// False if there is none.
  bool remove_request(std::string_view name);
  /// Revokes what can be, then removes. False if the name had nothing.
  bool clean(std::string_view name);
  /// Takes newer lists of the CAs above ours, and ignores the rest. Throws Error "ca-request-invalid" for junk.
  void update_crls(std::string_view pem);

 private:
  const std::vector<RevocationList>& lists() const;
  const Signer& signer() const;
  Certificate sign_request(const CertificateRequest& request, const SigningPolicy& policy);
  Certificate record(const Certificate& issued);
  std::optional<Certificate> certificate_of(std::string_view name) const;
  std::optional<CertificateRequest> request_of(std::string_view name) const;
  CertificateStatus status_of(std::string_view name, const Certificate& certificate) const;
  bool remove_locked(std::string_view name);
  bool revoke_locked(const Certificate& certificate, std::string_view name);
  void replace_own_list(const std::vector<std::string>& serials);
  Certificate current_host_certificate();
  void reissue_postdated();

  const Settings& settings_;
  CaDirectory directory_;
  std::vector<Certificate> chain_;
  CaOptions options_;
  mutable std::optional<Signer> signer_;
  mutable std::vector<RevocationList> lists_;
  mutable std::optional<FileStamp> lists_stamp_;
};

}  // namespace bunraku::pki
