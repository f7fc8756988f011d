#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/function_ref.h"
#include "support/string_map.h"
#include "value/value.h"

namespace bunraku::hiera {

/// One `ENC[...]` block that was decrypted.
struct Decrypted {
  std::string envelope;  ///< The ciphertext, as DER.
  Value key_options;     ///< A Hash of those options of the level that name its keys.
  std::string text;
};

/// Chooses the string that a compile gets for each `ENC[...]` block.
class Substitution {
 public:
  /// `decrypt` gives the real plaintext, or throws Error. No key is read unless it is called.
  virtual std::string text_for(std::string_view envelope, FunctionRef<std::string()> decrypt) = 0;

 protected:
  ~Substitution() = default;
};

/// Decrypts eyaml's `ENC[PKCS7,...]`. It reads each pair of keys once, when a value first needs it. No error shows any
/// plaintext.
class Decryptor {
 public:
  Decryptor();
  ~Decryptor();

  /// Decrypts every string in `value`, hash keys excepted. `options` are the level's.
  Value decrypt(const Value& value, const Hash& options);
  std::string decrypt_envelope(std::string_view envelope, const Hash& options);

  /// `substitution` must outlive every later call.
  void substitute(Substitution& substitution) { substitution_ = &substitution; }
  /// Each block that has been decrypted so far, once.
  const std::vector<Decrypted>& decrypted() const { return decrypted_; }

 private:
  class KeyPair;

  std::string decrypt_string(std::string_view text, const Hash& options);
  std::string decrypt_block(std::string_view envelope, const Hash& options);

  StringMap<std::unique_ptr<KeyPair>> key_pairs_;
  Substitution* substitution_ = nullptr;
  std::vector<Decrypted> decrypted_;
  StringSet envelopes_;  ///< Those in `decrypted_`.
};

/// Whether a string in `value`, a hash key included, has the start of an `ENC[...]` block.
bool holds_ciphertext(const Value& value);

}  // namespace bunraku::hiera
