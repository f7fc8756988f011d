#include "server/front/tls.h"

#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>

#include "environment/settings.h"
#include "pki/openssl.h"
#include "pki/pki_files.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/log.h"

namespace bunraku::server {
namespace {

std::string read_credential(const std::string& path) {
  if (std::optional<std::string> text = read_file_if_present(path)) return std::move(*text);
  throw Error("server-credentials-missing", "the server needs {}, which does not exist", path)
      .note("a server without a CA of its own gets its certificate as an agent does, with 'bunraku ssl bootstrap'");
}

}  // namespace

Tls::Tls(const Configuration& configuration)
    : settings_(configuration.settings),
      revocation_(pki::revocation_depth(configuration.settings)),
      authorities_file_(configuration.authorities_file()),
      revocations_file_(configuration.revocations_file()),
      certificate_file_(configuration.settings.string("hostcert")),
      stamps_(current_stamps()) {
  load_trust();
  load_identity();
}

Tls::Stamps Tls::current_stamps() const {
  return {FileStamp::of(authorities_file_), FileStamp::of(revocations_file_), FileStamp::of(certificate_file_)};
}

uint64_t Tls::generation() {
  Stamps stamps = current_stamps();
  if (stamps == stamps_ || (stamps == failed_stamps_ && monotonic_seconds() < retry_at_)) return generation_;
  try {
    load_trust();
    load_identity();
    if (!failed_stamps_.empty()) log::notice("Can read the certificates again");
    stamps_ = std::move(stamps);
    failed_stamps_.clear();
  } catch (const Error& error) {
    if (stamps != failed_stamps_) log::error("Going on with the certificates as they were: " + error.summary());
    failed_stamps_ = std::move(stamps);
    retry_at_ = monotonic_seconds() + 1;
  }
  return ++generation_;
}

bool Tls::is_postdated() const {
  const time_t now = std::time(nullptr);
  return valid_from_ > now || std::ranges::any_of(lists_, [&](const auto& list) { return list.start() > now; });
}

void Tls::load_trust() {
  authorities_ = pki::Certificate::parse_all(read_credential(authorities_file_), authorities_file_);
  if (revocation_ == pki::Revocation::None) return;
  lists_ = pki::RevocationList::parse_all(read_credential(revocations_file_), revocations_file_);
}

void Tls::load_identity() {
  const std::string key_file = settings_.string("hostprivkey");
  const auto own = pki::Certificate::parse(read_credential(certificate_file_), certificate_file_);
  const std::vector<pki::Certificate> chain = pki::verify_chain(own, authorities_, {}, pki::Revocation::None);
  std::string identity = pki::pem_of(chain);
  if (identity == identity_) return;
  const auto key = pki::PrivateKey::parse(read_credential(key_file), key_file, pki::key_password(settings_));

  const std::shared_ptr<SSL_CTX> fresh(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* context = fresh.get();
  pki::require_success(context != nullptr, "set up TLS");
  pki::require_success(SSL_CTX_use_cert_and_key(context, own.handle(), key.handle(), nullptr, 1) == 1,
                       "use " + key_file);
  for (size_t link = 1; link < chain.size(); ++link) SSL_CTX_add1_chain_cert(context, chain[link].handle());
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  pki::require_success(SSL_CTX_set_cipher_list(context, settings_.string("ciphers").c_str()) == 1, "use these ciphers");
  SSL_CTX_set_options(context,
                      SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_CIPHER_SERVER_PREFERENCE);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  // Sessions are resumed by ticket alone, which costs no memory here.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 1);
  constexpr unsigned char kSessionOwner[] = "bunraku";
  SSL_CTX_set_session_id_context(context, kSessionOwner, sizeof kSessionOwner);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_cert_verify_callback(context, verify_in_handshake, this);
  context_ = fresh;
  identity_ = std::move(identity);
  valid_from_ = own.not_before();
}

bool Tls::is_own_name(std::string_view host) const {
  X509* own = SSL_CTX_get0_certificate(context_.get());
  const std::string name(host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host);
  // OpenSSL takes a name that starts with a dot for all names below it.
  if (name.empty() || name.starts_with('.')) return false;
  return X509_check_ip_asc(own, name.c_str(), 0) == 1 ||
         X509_check_host(own, name.data(), name.size(), X509_CHECK_FLAG_ALWAYS_CHECK_SUBJECT, nullptr) == 1;
}

ssl_st* Tls::new_session() {
  generation();
  return SSL_new(context_.get());
}

void Tls::verify(const pki::Certificate& certificate) const {
  pki::verify_chain(certificate, authorities_, lists_, revocation_);
  if (X509_check_purpose(certificate.handle(), X509_PURPOSE_SSL_CLIENT, 0) != 1) {
    throw Error("certificate-invalid", "the certificate '{}' is not meant for a client", certificate.subject());
  }
}

int Tls::verify_in_handshake(X509_STORE_CTX* verification, void* self) {
  try {
    static_cast<const Tls*>(self)->verify(pki::Certificate::share(X509_STORE_CTX_get0_cert(verification)));
    return 1;
  } catch (const std::exception& error) {
    log::warning(fmt::format("Refused a connection: {}", error.what()));
    // This picks the alert that the client shows.
    const auto* ours = dynamic_cast<const Error*>(&error);
    const bool revoked = ours != nullptr && ours->name() == errors::kCertificateRevoked;
    X509_STORE_CTX_set_error(verification, revoked ? X509_V_ERR_CERT_REVOKED : X509_V_ERR_CERT_REJECTED);
    return 0;
  }
}

}  // namespace bunraku::server
