#include "hiera/decrypted_text.h"

#include "support/digest.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::hiera {
namespace {

constexpr size_t kUuidSize = 36;
constexpr size_t kUuidVersionOffset = 14;
constexpr size_t kMarkSize = 12;

/// A shorter value turns up by chance in any catalog.
constexpr size_t kShortestValue = 4;
constexpr size_t kShortestPiece = 8;

void add_digests(std::string_view text, std::vector<std::string>& forms) {
  using enum Digest::Algorithm;
  for (const Digest::Algorithm algorithm : {Md5, Sha1, Sha256, Sha512}) {
    try {
      forms.push_back(hex_digest(algorithm, text));
    } catch (const Error&) {
      // A system that forbids the algorithm forbids it to manifests too.
      continue;
    }
  }
}

}  // namespace

std::vector<std::string> derived_forms(std::string_view text) {
  std::vector<std::string> forms{std::string(text)};
  // Hiera drops a final line end before any code sees the value.
  text = without_suffix(without_suffix(text, "\n"), "\r");
  if (text.empty()) return forms;
  add_digests(text, forms);
  if (text.size() < kShortestPiece) return forms;
  for (std::string& other_case : std::vector{ascii_lower(text), ascii_upper(text)}) {
    if (other_case != text) forms.push_back(std::move(other_case));
  }
  if (!contains(text, "%{") || utf8::find_invalid(text)) return forms;
  for (const std::string_view part : Regex::get(R"(%\{[^}]*\})").split(text)) forms.emplace_back(part);
  return forms;
}

std::vector<std::string> overlapping_pieces(std::string_view text) {
  std::vector<std::string> pieces;
  for (size_t start = 0; start + kShortestPiece <= text.size(); ++start)
    pieces.emplace_back(text.substr(start, kShortestPiece));
  return pieces;
}

DecryptedText::DecryptedText(const std::vector<Decrypted>& values) : Redactor(kShortestValue) {
  for (const Decrypted& value : values) {
    for (const std::string& form : derived_forms(value.text)) add(form);
  }
}

bool DecryptedText::is_piece(std::string_view text) const {
  return trim(text).size() >= kShortestPiece && is_part_of_secret(text);
}

Error without_decrypted_text(const Error& error, const std::vector<Decrypted>& values) {
  DecryptedText secrets(values);
  for (const Decrypted& value : values) {
    for (const std::string& piece : overlapping_pieces(value.text)) secrets.add(piece);
  }
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the name is a view of a whole literal.
  Error redacted(error.name().data(), "{}", secrets.redact(error.message()));
  redacted.at(error.location());
  for (const auto& [text, location] : error.notes()) redacted.note(secrets.redact(text), location);
  return redacted;
}

std::string mark_of(const std::vector<Decrypted>& values) {
  Digest digest(Digest::Algorithm::Sha256);
  for (const Decrypted& value : values) digest.update(value.envelope);
  return digest.finish_hex().substr(0, kMarkSize);
}

std::string marked_uuid(std::string uuid, const std::vector<Decrypted>& values) {
  if (values.empty()) return uuid;
  uuid[kUuidVersionOffset] = '8';
  return uuid.replace(kUuidSize - kMarkSize, kMarkSize, mark_of(values));
}

std::string_view mark_in_uuid(std::string_view uuid) {
  return uuid.size() == kUuidSize && uuid[kUuidVersionOffset] == '8' ? uuid.substr(kUuidSize - kMarkSize) : "";
}

}  // namespace bunraku::hiera
