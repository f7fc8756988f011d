#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "support/string_map.h"
#include "value/value.h"

namespace bunraku::hiera {

/// Decrypts eyaml's `ENC[PKCS7,...]`. It reads each pair of keys once, when a value first needs it.
class Decryptor {
 public:
  Decryptor();
  ~Decryptor();

  /// Decrypts every string in `value`, hash keys excepted. `options` are the level's. No error shows any plain text.
  Value decrypt(const Value& value, const Hash& options);

 private:
  class KeyPair;

  std::string decrypt_text(std::string_view text, const Hash& options);
  const KeyPair& key_pair(const Hash& options);

  StringMap<std::unique_ptr<KeyPair>> key_pairs_;
};

}  // namespace bunraku::hiera
