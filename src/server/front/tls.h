#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pki/certificate.h"
#include "server/configuration.h"
#include "support/file_stamp.h"

struct ssl_st;
struct ssl_ctx_st;
struct x509_store_ctx_st;

namespace bunraku::server {

/// The server's certificate, and whom it trusts. A client need not show a certificate, but one that it shows must be
/// good. The files are read again whenever they change.
class Tls {
 public:
  /// Throws Error if a file is missing or invalid.
  explicit Tls(const Configuration& configuration);

  /// Looks at the files, and gives a number that changes with them. If they have become invalid, the old ones stay,
  /// and reading is tried again each second.
  uint64_t generation();
  /// Whether the certificate or a revocation list is dated in the future.
  bool is_postdated() const;
  /// Whether the server's certificate is for this name or address, as a URL has it.
  bool is_own_name(std::string_view host) const;
  /// For a new connection; the caller owns it.
  ssl_st* new_session();
  /// Throws Error unless the certificate is good for a client now.
  void verify(const pki::Certificate& certificate) const;

 private:
  using Stamps = std::vector<std::optional<FileStamp>>;

  Stamps current_stamps() const;
  void load_trust();
  void load_identity();
  static int verify_in_handshake(x509_store_ctx_st* verification, void* self);

  const Settings& settings_;
  pki::Revocation revocation_;
  std::string authorities_file_;
  std::string revocations_file_;
  std::string certificate_file_;
  Stamps stamps_;
  Stamps failed_stamps_;
  double retry_at_ = 0;
  time_t valid_from_ = 0;
  uint64_t generation_ = 1;
  std::vector<pki::Certificate> authorities_;
  std::vector<pki::RevocationList> lists_;
  std::string identity_;  ///< The certificates that `context_` presents.
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace bunraku::server
