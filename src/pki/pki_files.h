#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "pki/certificate.h"

namespace bunraku {
class Settings;
}

// The files of `cadir` and `ssldir`. puppetserver runs as its own user and must be able to read what root wrote.
namespace bunraku::pki {

/// Writes a file whole or not at all, and waits for the disk. For root, it keeps its owner or gets its directory's; and
/// a directory that is missing is made for the account in the setting `user`, if there is one, as Puppet does.
void write_public_file(const Settings& settings, const std::string& path, std::string_view text);
/// The same for a key: only the owner and the group may read it.
void write_private_file(const Settings& settings, const std::string& path, std::string_view text);
void make_pki_directory(const Settings& settings, const std::string& path, mode_t mode);
void make_ssl_directory(const Settings& settings);

// Each gives nothing if the file is absent.
std::optional<Certificate> read_certificate(const std::string& path);
std::optional<CertificateRequest> read_request(const std::string& path);
/// With the password in the file that `passfile` names, if it exists.
std::optional<PrivateKey> read_key(const Settings& settings, const std::string& path);

/// The contents of `passfile`; empty if there is none.
std::string key_password(const Settings& settings);
/// The setting `certificate_revocation`.
Revocation revocation_depth(const Settings& settings);
/// Of the kind that `key_type`, `keylength` and `named_curve` ask for.
PrivateKey generate_key(const Settings& settings);

}  // namespace bunraku::pki
