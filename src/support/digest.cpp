#include "support/digest.h"

#include <openssl/evp.h>

#include <algorithm>
#include <array>

#include "support/error.h"

namespace bunraku {
namespace {

/// In the order of Digest::Algorithm.
constexpr std::array<std::string_view, 6> kDigestNames = {"md5", "sha1", "sha224", "sha256", "sha384", "sha512"};
constexpr std::string_view kBase64Alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const EVP_MD* digest_method(Digest::Algorithm algorithm) {
  // Fetching once spares each digest a search of OpenSSL's providers.
  static std::array<EVP_MD*, kDigestNames.size()> methods{};
  const auto index = static_cast<size_t>(algorithm);
  if (methods[index] == nullptr)
    methods[index] = EVP_MD_fetch(nullptr, std::string(kDigestNames[index]).c_str(), nullptr);
  if (methods[index] == nullptr) {
    throw Error("digest-unavailable", "this system's OpenSSL does not allow {}", kDigestNames[index]);
  }
  return methods[index];
}

void check_digest_step(int result) {
  if (result != 1) throw Error("digest-failed", "OpenSSL could not compute a digest");
}

}  // namespace

std::optional<Digest::Algorithm> Digest::named(std::string_view name) {
  const auto* found = std::ranges::find(kDigestNames, name);
  if (found == kDigestNames.end()) return std::nullopt;
  return static_cast<Algorithm>(found - kDigestNames.begin());
}

Digest::Digest(Algorithm algorithm) {
  const EVP_MD* method = digest_method(algorithm);
  EVP_MD_CTX* context = EVP_MD_CTX_new();
  const int result = context != nullptr ? EVP_DigestInit_ex(context, method, nullptr) : 0;
  if (result != 1) EVP_MD_CTX_free(context);
  check_digest_step(result);
  context_ = context;
}

Digest::~Digest() { EVP_MD_CTX_free(static_cast<EVP_MD_CTX*>(context_)); }

void Digest::update(std::string_view bytes) {
  check_digest_step(EVP_DigestUpdate(static_cast<EVP_MD_CTX*>(context_), bytes.data(), bytes.size()));
}

std::string Digest::finish_bytes() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> buffer{};
  unsigned length = 0;
  check_digest_step(EVP_DigestFinal_ex(static_cast<EVP_MD_CTX*>(context_), buffer.data(), &length));
  return {buffer.begin(), buffer.begin() + length};
}

std::string Digest::finish_hex() { return hex_encode(finish_bytes()); }

std::string hex_digest(Digest::Algorithm algorithm, std::string_view bytes) {
  Digest digest(algorithm);
  digest.update(bytes);
  return digest.finish_hex();
}

std::string hex_encode(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  text.reserve(2 * bytes.size());
  for (const unsigned char byte : bytes) text += {kDigits[byte >> 4], kDigits[byte & 15]};
  return text;
}

std::string base64_encode(std::string_view bytes) {
  // OpenSSL counts in int. A multiple of three needs no padding between the pieces.
  constexpr size_t kPiece = size_t{3} << 20;
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  for (size_t done = 0; done < bytes.size(); done += kPiece) {
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data() + (done / 3 * 4)),
                    reinterpret_cast<const unsigned char*>(bytes.data() + done),
                    static_cast<int>(std::min(kPiece, bytes.size() - done)));
  }
  return text;
}

std::optional<std::string> base64_decode(std::string_view text) {
  std::string bytes = base64_decode_lenient(text);
  if (base64_encode(bytes) != text) return std::nullopt;
  return bytes;
}

std::string base64_decode_lenient(std::string_view text) {
  std::string bytes;
  unsigned bits = 0;
  unsigned position = 0;  // Within the group of four.
  for (const char c : text) {
    if (c == '=' && position >= 2) break;
    const size_t digit = kBase64Alphabet.find(c);
    if (digit == std::string_view::npos) continue;
    bits = (bits << 6) | static_cast<unsigned>(digit);
    if (position > 0) bytes += static_cast<char>(bits >> (6 - 2 * position));
    position = (position + 1) % 4;
  }
  return bytes;
}

}  // namespace bunraku
