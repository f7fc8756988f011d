#include "pki/pki_files.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "environment/settings.h"
#include "support/error.h"
#include "support/files.h"

namespace bunraku::pki {
namespace {

/// The directory is synced because a serial number that a power cut took back would be used twice.
constexpr WriteOptions kPkiWrite{.keep_owner = true, .sync_directory = true};

}  // namespace

void make_ssl_directory(const Settings& settings) {
  constexpr mode_t kSslDirectoryMode = 0771;
  make_pki_directory(settings, settings.string("ssldir"), kSslDirectoryMode);
}

void make_pki_directory(const Settings& settings, const std::string& path, mode_t mode) {
  if (is_directory(path)) return;
  if (path.starts_with(settings.string("ssldir") + "/")) make_ssl_directory(settings);
  make_directories(path, mode);
  if (geteuid() != 0) return;
  struct stat parent{};
  const passwd* account = getpwnam(settings.string("user").c_str());
  const bool inherits = account == nullptr || (path != settings.string("ssldir") && path != settings.string("cadir"));
  if (inherits && stat(std::string(parent_path(path)).c_str(), &parent) != 0) throw system_failure("look at", path);
  const uid_t owner = inherits ? parent.st_uid : account->pw_uid;
  const gid_t group = inherits ? parent.st_gid : account->pw_gid;
  if (chown(path.c_str(), owner, group) != 0) throw system_failure("set the owner of", path);
}

void write_public_file(const Settings& settings, const std::string& path, std::string_view text) {
  make_pki_directory(settings, std::string(parent_path(path)), 0755);
  write_file_atomically(path, text, 0644, kPkiWrite);
}

void write_private_file(const Settings& settings, const std::string& path, std::string_view text) {
  make_pki_directory(settings, std::string(parent_path(path)), 0750);
  write_file_atomically(path, text, 0640, kPkiWrite);
}

std::optional<Certificate> read_certificate(const std::string& path) {
  const std::optional<std::string> pem = read_file_if_present(path);
  return pem ? std::optional(Certificate::parse(*pem, path)) : std::nullopt;
}

std::optional<CertificateRequest> read_request(const std::string& path) {
  const std::optional<std::string> pem = read_file_if_present(path);
  return pem ? std::optional(CertificateRequest::parse(*pem, path)) : std::nullopt;
}

std::optional<PrivateKey> read_key(const Settings& settings, const std::string& path) {
  const std::optional<std::string> pem = read_file_if_present(path);
  return pem ? std::optional(PrivateKey::parse(*pem, path, key_password(settings))) : std::nullopt;
}

std::string key_password(const Settings& settings) {
  return read_file_if_present(settings.string("passfile")).value_or("");
}

Revocation revocation_depth(const Settings& settings) {
  const std::string depth = settings.string("certificate_revocation");
  if (depth == "false") return Revocation::None;
  return depth == "leaf" ? Revocation::Leaf : Revocation::Chain;
}

PrivateKey generate_key(const Settings& settings) {
  if (settings.string("key_type") == "ec") return PrivateKey::generate_ec(settings.string("named_curve"));
  return PrivateKey::generate_rsa(static_cast<int>(settings.integer("keylength")));
}

}  // namespace bunraku::pki
