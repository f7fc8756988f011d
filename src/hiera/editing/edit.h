#pragma once

#include <string>

#include "hiera/editing/keys.h"

namespace bunraku::eyaml {

struct EditOptions {
  bool preamble = true;
  /// False leaves the blocks that exist encrypted, and so needs no private key.
  bool decrypt = true;
  /// A file in which an earlier edit was kept, to go on from. It is removed once the edit is saved.
  std::string resume;
  /// Asked after an invalid edit, which has been logged: whether to go back to the editor.
  bool (*try_again)() = nullptr;
};

/// Lets the user edit a file's decrypted form, and replaces the file with the result. An edit that cannot be saved is
/// kept beside the file, encrypted as a whole, and Error is thrown.
void edit_file(const std::string& path, Cipher& cipher, const EditOptions& options);

/// Encrypts each value of a file afresh. If one cannot be decrypted, the file stays as it is.
void recrypt_file(const std::string& path, Cipher& cipher);

}  // namespace bunraku::eyaml
