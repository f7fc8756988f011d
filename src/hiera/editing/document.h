#pragma once

// A file in its two forms: with `ENC[PKCS7,...]` blocks, and with `DEC::PKCS7[...]!` in their place. Either may be any
// bytes, and what lies between the values is copied as it is. No error shows any plain text.

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "hiera/editing/keys.h"
#include "support/function_ref.h"

namespace bunraku::eyaml {

/// `ENC[PKCS7,...]` on one line.
std::string string_form(std::string_view envelope);
/// The same in lines of 60 characters, with `line_break` between them: a line end and the indentation.
std::string block_form(std::string_view envelope, std::string_view line_break);

class Document {
 public:
  /// `path` is for errors. `cipher` must outlive it.
  Document(std::string path, std::string encrypted, Cipher& cipher);

  /// Each block as its plain text alone.
  std::string plain();
  /// Each block as `DEC::PKCS7[...]!`, or if `numbered` as `DEC(1)::PKCS7[...]!`.
  std::string marked(bool numbered);
  /// Each block encrypted afresh.
  std::string recrypted();

  /// Encrypts the marked values of `edited`. One that `marked` numbered keeps its block if it has not changed. Throws
  /// Error, with the line, for a mark that is broken, since some of a secret would stay in the clear.
  std::string encrypt_marked(std::string_view edited) const;

 private:
  struct Secret {
    size_t begin = 0;
    size_t end = 0;
    std::string envelope;
    std::string plain;
  };
  using Writer = FunctionRef<void(std::string& out, size_t number, const Secret& secret)>;

  std::string replace_secrets(Writer write);
  std::string block_for(const Secret& unchanged, std::string_view out) const;
  void check_clear_text(std::string_view edited, size_t begin, size_t end) const;

  std::string path_;
  std::string encrypted_;
  Cipher& cipher_;
  std::map<size_t, Secret> secrets_;  ///< By their numbers, once they are decrypted.
};

/// Encrypts the marked values of a file that has no encrypted form yet.
std::string encrypt_marked(const std::string& path, std::string_view marked, Cipher& cipher);

}  // namespace bunraku::eyaml
