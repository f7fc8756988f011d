#pragma once

// What Hiera's eyaml backend shares with the `eyaml` command.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace bunraku::hiera {

/// An `ENC[...]` block, by its offsets in a string.
struct EncryptedBlock {
  size_t begin = 0;
  size_t end = 0;
  std::string envelope;  ///< The ciphertext, as DER.
};

/// The whole blocks of `text`, which may be any bytes. Throws Error for one of another method than PKCS7.
std::vector<EncryptedBlock> find_encrypted_blocks(std::string_view text);
/// Returns `text`, which lies between blocks. Throws Error if it has the start of one.
std::string_view without_broken_block(std::string_view text);
/// Throws Error "eyaml-method" unless `method` is PKCS7, in any case.
void require_pkcs7(std::string_view method);
/// The PEM in the file that the option `name` gives, or in the environment variable that NAME_env_var gives.
std::string read_eyaml_key(const Hash& options, const std::string& name);

}  // namespace bunraku::hiera
