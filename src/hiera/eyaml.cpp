#include "hiera/eyaml.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs7.h>

#include <algorithm>
#include <cstdlib>

#include "hiera/eyaml_format.h"
#include "pki/openssl.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/files.h"
#include "support/input_log.h"
#include "support/path_map.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku::hiera {
namespace {

constexpr std::string_view kWrongKey = "it was encrypted for another key, or is damaged";

Error eyaml_failure(std::string_view problem) {
  ERR_clear_error();
  return {"eyaml-failed", "{}", problem};
}

pki::Owned<PKCS7> parse_envelope(std::string_view envelope) {
  pki::Owned<PKCS7> message(d2i_PKCS7_bio(pki::memory_reader(envelope).get(), nullptr), PKCS7_free);
  if (!message) throw eyaml_failure("the encrypted text is damaged");
  return message;
}

Value key_options_of(const Hash& options) {
  Hash chosen;
  for (const auto& [name, value] : options) {
    if (display(name).starts_with("pkcs7_") && value.is_string()) chosen.set(name, value);
  }
  return Value::hash(std::move(chosen));
}

/// Whether `text` has the start of a block, whole or not. Prose such as "ENC[...]" has none.
bool starts_a_block(std::string_view text) {
  return contains(text, "ENC[") &&
         Regex::get(R"(ENC\[\s*(?:(?i:PKCS7|GPG)\b|(?:\w+\s*,\s*)?[A-Za-z0-9+/]{32}))").matches(text);
}

}  // namespace

std::string_view without_broken_block(std::string_view text) {
  if (!starts_a_block(text)) return text;
  throw Error("eyaml-failed",
              "an ENC[ block has a character that is not base 64, or lacks its comma or closing bracket");
}

std::string read_eyaml_key(const Hash& options, const std::string& name) {
  // No compile with real values is remembered, and nothing about a key may be.
  const InputLog::Use unlogged(nullptr);
  if (const Value variable = options.get(name + "_env_var"); variable.is_string()) {
    if (const char* text = std::getenv(display(variable).c_str())) return text;
  }
  if (!options.get(name).truthy()) throw Error("eyaml-no-key", "the level needs the option '{}'", name);
  const std::string path = display(options.get(name));
  if (std::optional<std::string> text = read_file_if_present(path)) return std::move(*text);
  // A key that git does not track is in the checkout, and not in a preview's copy of a revision.
  const PathMap::Use real_paths(nullptr);
  return read_file(path);
}

void require_pkcs7(std::string_view method) {
  if (equals_ignoring_case(method, "PKCS7")) return;
  throw Error("eyaml-method", "the encryption method {} is not supported, only PKCS7", method);
}

std::vector<EncryptedBlock> find_encrypted_blocks(std::string_view text) {
  // The search needs UTF-8, and blocks are ASCII.
  std::string ascii(text);
  std::ranges::replace_if(ascii, [](unsigned char byte) { return byte > 0x7f; }, '?');
  std::vector<EncryptedBlock> blocks;
  Regex::get(R"(ENC\[(?:\s*(\w+)\s*,)?([a-zA-Z0-9+/=\s]+)\])").each_match(ascii, [&](const Match& block) {
    require_pkcs7(block.group(1).value_or("PKCS7"));
    blocks.push_back({block.begin(), block.end(), base64_decode_lenient(block.group(2).value_or(""))});
  });
  return blocks;
}

class Decryptor::KeyPair {
 public:
  explicit KeyPair(const Hash& options) {
    // Without this OpenSSL would ask for a pass phrase on the terminal.
    pem_password_cb* const no_password = [](char*, int, int, void*) { return -1; };
    std::string secret = read_eyaml_key(options, "pkcs7_private_key");
    key_.reset(PEM_read_bio_PrivateKey(pki::memory_reader(secret).get(), nullptr, no_password, nullptr));
    identity_ = hex_digest(Digest::Algorithm::Sha256, secret);
    OPENSSL_cleanse(secret.data(), secret.size());
    if (!key_) throw eyaml_failure("pkcs7_private_key is not a private key in PEM form, without a pass phrase");
    // hiera-eyaml 4 decrypts with the private key alone.
    if (!options.get("pkcs7_public_key").truthy() && !options.get("pkcs7_public_key_env_var").truthy()) return;
    const std::string certificate = read_eyaml_key(options, "pkcs7_public_key");
    identity_ += hex_digest(Digest::Algorithm::Sha256, certificate);
    certificate_.reset(PEM_read_bio_X509(pki::memory_reader(certificate).get(), nullptr, no_password, nullptr));
    // Newer versions of eyaml write a bare public key, which decryption can do without.
    if (!certificate_ && !contains(certificate, "PUBLIC KEY-----")) {
      throw eyaml_failure("pkcs7_public_key is not a certificate in PEM form");
    }
    ERR_clear_error();
  }

  /// RSA takes a millisecond, and a server meets the same blocks in every compile and every report.
  std::string decrypt(std::string_view envelope) const {
    constexpr size_t kMostCached = 10000;
    static auto* const cache = new StringMap<std::string>();
    const std::string key = identity_ + hex_digest(Digest::Algorithm::Sha256, envelope);
    if (const auto cached = cache->find(key); cached != cache->end()) return cached->second;
    if (cache->size() == kMostCached) cache->clear();
    std::string text = decrypt_afresh(envelope);
    // Given the wrong key, OpenSSL goes on with a random one, and one time in 256 the noise is rightly padded.
    if (utf8::find_invalid(text) && decrypt_afresh(envelope) != text) throw eyaml_failure(kWrongKey);
    return cache->emplace(key, std::move(text)).first->second;
  }

 private:
  std::string decrypt_afresh(std::string_view envelope) const {
    const pki::Owned<PKCS7> message = parse_envelope(envelope);
    return pki::written_string([&](BIO* plain) {
      if (PKCS7_decrypt(message.get(), key_.get(), certificate_.get(), plain, 0) != 1) throw eyaml_failure(kWrongKey);
      return 1;
    });
  }

  std::string identity_;
  pki::Owned<EVP_PKEY> key_{nullptr, EVP_PKEY_free};
  pki::Owned<X509> certificate_{nullptr, X509_free};
};

Decryptor::Decryptor() = default;
Decryptor::~Decryptor() = default;

Value Decryptor::decrypt(const Value& value, const Hash& options) {
  const auto decrypt_leaf = [&](const Value& text) {
    const std::string_view written = text.as_string();
    const bool encrypted =
        contains(written, "ENC[") && (starts_a_block(written) || Regex::get(R"(ENC\[.*?\])").matches(written));
    return encrypted ? Value::string(decrypt_string(written, options)) : text;
  };
  return map_strings(value, decrypt_leaf, HashKeys::Skipped);
}

std::string Decryptor::decrypt_string(std::string_view text, const Hash& options) {
  std::string plain;
  size_t done = 0;
  for (const EncryptedBlock& block : find_encrypted_blocks(text)) {
    plain.append(without_broken_block(text.substr(done, block.begin - done)));
    plain += decrypt_block(block.envelope, options);
    done = block.end;
  }
  plain.append(without_broken_block(text.substr(done)));
  // One line end goes, whether YAML's block form or the secret itself supplied it.
  if (plain.ends_with('\n')) plain.pop_back();
  if (plain.ends_with('\r')) plain.pop_back();
  return plain;
}

std::string Decryptor::decrypt_block(std::string_view envelope, const Hash& options) {
  if (substitution_ == nullptr) return decrypt_envelope(envelope, options);
  // This much can be checked without the key.
  parse_envelope(envelope);
  return substitution_->text_for(envelope, [&] { return decrypt_envelope(envelope, options); });
}

std::string Decryptor::decrypt_envelope(std::string_view envelope, const Hash& options) {
  const Value key_options = key_options_of(options);
  std::unique_ptr<KeyPair>& pair = key_pairs_[display(key_options)];
  if (!pair) pair = std::make_unique<KeyPair>(options);
  std::string text = pair->decrypt(envelope);
  if (envelopes_.emplace(envelope).second) decrypted_.push_back({std::string(envelope), key_options, text});
  return text;
}

bool holds_ciphertext(const Value& value) {
  return any_nested(value, [](const Value& part) { return part.is_string() && starts_a_block(part.as_string()); });
}

}  // namespace bunraku::hiera
