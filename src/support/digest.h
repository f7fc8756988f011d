#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/non_copyable.h"

namespace bunraku {

/// A message digest that is fed piece by piece. Throws Error if the system forbids the algorithm.
class Digest : NonCopyable {
 public:
  enum class Algorithm : uint8_t { Md5, Sha1, Sha224, Sha256, Sha384, Sha512 };

  /// From "md5", "sha1", "sha224", "sha256", "sha384" or "sha512".
  static std::optional<Algorithm> named(std::string_view name);

  explicit Digest(Algorithm algorithm);
  ~Digest();

  void update(std::string_view bytes);
  /// Call one of these, once.
  std::string finish_bytes();
  std::string finish_hex();

 private:
  void* context_;
};

/// The digest of `bytes`, in lower-case hexadecimal.
std::string hex_digest(Digest::Algorithm algorithm, std::string_view bytes);
std::string hex_encode(std::string_view bytes);

/// Padded, on one line.
std::string base64_encode(std::string_view bytes);
/// Ruby's `Base64.strict_decode64`: nothing unless `text` is exactly what `base64_encode` would write.
std::optional<std::string> base64_decode(std::string_view text);
/// Ruby's `Base64.decode64`: skips whatever is not in the alphabet, and stops at padding.
std::string base64_decode_lenient(std::string_view text);

}  // namespace bunraku
