#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hiera/eyaml.h"
#include "support/error.h"
#include "support/redactor.h"

namespace bunraku::hiera {

/// `text`, and what code commonly makes of it that a Redactor would not recognise: its other cases, its digests, and
/// the parts round an interpolation.
std::vector<std::string> derived_forms(std::string_view text);
/// Overlapping substrings of `text`, by which any long piece of it can be found.
std::vector<std::string> overlapping_pieces(std::string_view text);

/// Finds decrypted values, and their derived forms, in what is to be stored or sent on.
class DecryptedText : public Redactor {
 public:
  explicit DecryptedText(const std::vector<Decrypted>& values);

  /// Whether all of `text` is a long piece of a value, as `split` or a JSON parser would make.
  bool is_piece(std::string_view text) const;
};

/// `error` with `values` taken out of its message and notes, even where it quotes only a piece of one.
Error without_decrypted_text(const Error& error, const std::vector<Decrypted>& values);

// Agents repeat a catalog's UUID in their reports. So the UUID of a catalog that was made with decrypted values is of
// version 8, and ends in a mark by which the server knows what to take out of those reports.

/// A short digest of the ciphertexts.
std::string mark_of(const std::vector<Decrypted>& values);
/// `uuid` with the mark, unless there are no `values`.
std::string marked_uuid(std::string uuid, const std::vector<Decrypted>& values);
/// Empty if `uuid` has no mark.
std::string_view mark_in_uuid(std::string_view uuid);

}  // namespace bunraku::hiera
