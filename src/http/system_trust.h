#pragma once

#include <string>

namespace bunraku {

/// The file of the authorities that this system trusts, or what SSL_CERT_FILE names. Empty if there is none.
std::string system_authorities_file();

}  // namespace bunraku
