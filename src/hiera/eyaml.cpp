#include "hiera/eyaml.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs7.h>

#include <cstdlib>

#include "hiera/map_strings.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/files.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::hiera {
namespace {

template <class T>
using OpenSslOwned = std::unique_ptr<T, void (*)(T*)>;

OpenSslOwned<BIO> reading_bio(std::string_view bytes) {
  return {BIO_new_mem_buf(bytes.data(), static_cast<int>(bytes.size())), BIO_free_all};
}

Error eyaml_failure(std::string_view problem) {
  ERR_clear_error();
  return {"eyaml-failed", "{}", problem};
}

/// The PEM text that the option `name`, or the environment variable that its companion names, leads to.
std::string read_eyaml_key(const Hash& options, const std::string& name) {
  if (const Value variable = options.get(name + "_env_var"); variable.is_string()) {
    if (const char* text = std::getenv(display(variable).c_str())) return text;
  }
  if (!options.get(name).truthy()) throw Error("eyaml-no-key", "the level needs the option '{}'", name);
  return read_file(display(options.get(name)));
}

}  // namespace

class Decryptor::KeyPair {
 public:
  explicit KeyPair(const Hash& options) {
    // Without this OpenSSL would ask for a pass phrase on the terminal.
    pem_password_cb* const no_password = [](char*, int, int, void*) { return -1; };
    std::string secret = read_eyaml_key(options, "pkcs7_private_key");
    key_.reset(PEM_read_bio_PrivateKey(reading_bio(secret).get(), nullptr, no_password, nullptr));
    OPENSSL_cleanse(secret.data(), secret.size());
    if (!key_) throw eyaml_failure("pkcs7_private_key is not a private key in PEM form, without a pass phrase");
    const std::string certificate = read_eyaml_key(options, "pkcs7_public_key");
    certificate_.reset(PEM_read_bio_X509(reading_bio(certificate).get(), nullptr, no_password, nullptr));
    // Newer versions of eyaml write a bare public key, which decryption can do without.
    if (!certificate_ && !contains(certificate, "PUBLIC KEY-----")) {
      throw eyaml_failure("pkcs7_public_key is not a certificate in PEM form");
    }
    ERR_clear_error();
  }

  std::string decrypt(std::string_view envelope) const {
    const OpenSslOwned<PKCS7> message(d2i_PKCS7_bio(reading_bio(envelope).get(), nullptr), PKCS7_free);
    if (!message) throw eyaml_failure("the encrypted text is damaged");
    const OpenSslOwned<BIO> plain(BIO_new(BIO_s_mem()), BIO_free_all);
    if (PKCS7_decrypt(message.get(), key_.get(), certificate_.get(), plain.get(), 0) != 1) {
      throw eyaml_failure("it was encrypted for another key, or is damaged");
    }
    BUF_MEM* buffer = nullptr;
    BIO_get_mem_ptr(plain.get(), &buffer);
    return buffer->length == 0 ? std::string() : std::string(buffer->data, buffer->length);
  }

 private:
  OpenSslOwned<EVP_PKEY> key_{nullptr, EVP_PKEY_free};
  OpenSslOwned<X509> certificate_{nullptr, X509_free};
};

Decryptor::Decryptor() = default;
Decryptor::~Decryptor() = default;

Value Decryptor::decrypt(const Value& value, const Hash& options) {
  const auto decrypt_string = [&](const Value& text) {
    // Puppet passes over a block that does not close on the line where it opens.
    const bool encrypted = contains(text.as_string(), "ENC[") && Regex::get(R"(ENC\[.*?\])").matches(text.as_string());
    return encrypted ? Value::string(decrypt_text(text.as_string(), options)) : text;
  };
  return map_strings(value, decrypt_string, HashKeys::Kept);
}

std::string Decryptor::decrypt_text(std::string_view text, const Hash& options) {
  std::string plain;
  size_t done = 0;
  Regex::get(R"(ENC\[(?:(\w+),)?([a-zA-Z0-9+/ =\n]+)\])").each_match(text, [&](const Match& block) {
    const std::string_view method = block.group(1).value_or("PKCS7");
    if (!equals_ignoring_case(method, "PKCS7")) {
      throw Error("eyaml-method", "the encryption method {} is not supported, only PKCS7", method);
    }
    plain.append(text.substr(done, block.begin() - done));
    plain += key_pair(options).decrypt(base64_decode_lenient(block.group(2).value_or("")));
    done = block.end();
  });
  plain.append(text.substr(done));
  // One line end goes, whether YAML's block form or the secret itself supplied it.
  if (plain.ends_with('\n')) plain.pop_back();
  if (plain.ends_with('\r')) plain.pop_back();
  return plain;
}

const Decryptor::KeyPair& Decryptor::key_pair(const Hash& options) {
  Hash shared = options;
  shared.erase("path");
  std::unique_ptr<KeyPair>& pair = key_pairs_[display(Value::hash(std::move(shared)))];
  if (!pair) pair = std::make_unique<KeyPair>(options);
  return *pair;
}

}  // namespace bunraku::hiera
