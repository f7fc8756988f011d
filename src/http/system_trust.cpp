#include "http/system_trust.h"

#include <openssl/x509.h>

#include "support/files.h"
#include "support/process.h"

namespace bunraku {

std::string system_authorities_file() {
  if (const auto named = environment_variable("SSL_CERT_FILE")) return is_file(*named) ? *named : "";
  // The portable build's OpenSSL names RHEL's file, whatever the system. The others are Debian's and SUSE's.
  for (const char* path :
       {X509_get_default_cert_file(), "/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (is_file(path)) return path;
  }
  return "";
}

}  // namespace bunraku
