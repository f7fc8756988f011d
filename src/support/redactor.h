#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/string_map.h"
#include "support/unescaping.h"

namespace bunraku {

/// Finds known secrets in a string and takes them out. Secrets may overlap or contain one another. A secret is also
/// found line by line, and in every form that `support/unescaping.h` reads, one within another too.
///
/// Adding a secret only copies it, and may alternate with searching. A search takes time in proportion to the string,
/// times the logarithm of the number of secrets.
class Redactor {
 public:
  static constexpr std::string_view kRedacted = "[redacted]";
  /// A longer secret is sought in pieces of this size, so a string need not hold all of it.
  static constexpr size_t kLongestPiece = 256;

  /// Secrets of fewer than `shortest` bytes, which is 3 or more, are ignored. They turn up everywhere by chance, so
  /// blanking them would garble a message and give them away.
  explicit Redactor(size_t shortest = 3);

  /// White space round `secret` is no part of it.
  void add(std::string_view secret);
  /// The same for one that counts only where it is not part of a longer word.
  void add_word(std::string_view secret);
  bool empty() const { return secrets_.empty() && words_.empty(); }

  /// Where `text` holds secrets, in order. The spans neither overlap nor touch.
  std::vector<Span> find(std::string_view text) const;
  bool found_in(std::string_view text) const { return !find(text).empty(); }
  /// `text` with `kRedacted` in place of each span. Redacting twice changes nothing more.
  std::string redact(std::string_view text) const;
  /// Whether `text`, trimmed and not too short, is a substring of a secret. Reads all the secrets once.
  bool is_part_of_secret(std::string_view text) const;

 private:
  void index_new_secrets() const;
  void index(std::string_view piece, bool whole_word) const;
  size_t longest_piece_at(std::string_view text, size_t offset) const;
  std::vector<Span> find_literal(std::string_view text) const;
  std::vector<Span> find_escaped(std::string_view text, int depth, Escaping outer) const;

  size_t shortest_;
  StringSet secrets_;
  StringSet words_;
  mutable std::vector<std::pair<std::string, bool>> unindexed_;  ///< Each as for `pieces_`.
  mutable std::map<std::string, bool, std::less<>> pieces_;      ///< True for one that counts only as a whole word.
  mutable std::vector<bool> openings_;                           ///< By the hash of a piece's first three bytes.
};

/// The secrets of the catalog that this process applies. Any resource's program or provider may quote any of them, so
/// logs, errors and commands all consult this one set. It stays empty in a process that only compiles.
inline Redactor& known_secrets() {
  static auto* const secrets = new Redactor();
  return *secrets;
}

/// Those of the `known_secrets` that were decrypted. No Sensitive marks them, so they may be in a title or a notice
/// too, and the log takes them out of every part of every entry.
inline Redactor& decrypted_secrets() {
  static auto* const secrets = new Redactor();
  return *secrets;
}

}  // namespace bunraku
