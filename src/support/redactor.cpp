#include "support/redactor.h"

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstring>
#include <utility>

#include "support/text.h"

namespace bunraku {
namespace {

constexpr size_t kOpeningSize = 3;
constexpr unsigned kOpeningBits = 18;
/// A shorter line of a secret, such as "end", is likely to be part of some innocent word.
constexpr size_t kShortestFreeLine = 8;
/// Any escaping is sought within any other. Below that, only more of the same, as with JSON in JSON in `inspect`.
constexpr int kMixedEscapingDepth = 2;
constexpr int kDeepestEscaping = 4;

size_t opening_hash(std::string_view text) {
  const auto byte = [&](size_t index) { return static_cast<uint32_t>(static_cast<unsigned char>(text[index])); };
  return ((byte(0) << 16U | byte(1) << 8U | byte(2)) * 2654435761U) >> (32 - kOpeningBits);
}

bool splits_word(std::string_view text, size_t offset) {
  return offset > 0 && offset < text.size() && is_word(text[offset - 1]) && is_word(text[offset]);
}

/// `span` must not start before the last of `spans`.
void append_span(std::vector<Span>& spans, Span span) {
  if (spans.empty() || span.start > spans.back().end) return spans.push_back(span);
  spans.back().end = std::max(spans.back().end, span.end);
}

std::vector<Span> merge_spans(std::vector<Span> spans) {
  std::sort(spans.begin(), spans.end(), [](Span a, Span b) { return a.start < b.start; });
  std::vector<Span> merged;
  for (const Span span : spans) append_span(merged, span);
  return merged;
}

bool is_within_marker(std::string_view text, Span span) {
  const size_t size = Redactor::kRedacted.size();
  if (span.end - span.start > size) return false;
  const size_t start = span.end > size ? span.end - size : 0;
  return contains(text.substr(start, span.start + size - start), Redactor::kRedacted);
}

}  // namespace

Redactor::Redactor(size_t shortest) : shortest_(shortest) { assert(shortest >= kOpeningSize); }

void Redactor::add(std::string_view secret) {
  secret = trim(secret);
  if (secret.size() >= shortest_ && secrets_.emplace(secret).second) unindexed_.emplace_back(secret, false);
}

void Redactor::add_word(std::string_view secret) {
  secret = trim(secret);
  if (secret.size() >= shortest_ && words_.emplace(secret).second) unindexed_.emplace_back(secret, true);
}

void Redactor::index(std::string_view piece, bool whole_word) const {
  if (piece.size() < shortest_) return;
  const size_t size = std::min(piece.size(), kLongestPiece);
  for (size_t start = 0; start < piece.size(); start += size) {
    const std::string_view part = piece.substr(std::min(start, piece.size() - size), size);
    pieces_.emplace(part, whole_word).first->second &= whole_word;
    openings_[opening_hash(part)] = true;
  }
}

void Redactor::index_new_secrets() const {
  openings_.resize(size_t{1} << kOpeningBits);
  for (const auto& [secret, whole_word] : std::exchange(unindexed_, {})) {
    index(secret, whole_word);
    if (!contains(secret, "\n")) continue;
    for (const std::string_view line : split(secret, "\n")) index(trim(line), trim(line).size() < kShortestFreeLine);
  }
}

size_t Redactor::longest_piece_at(std::string_view text, size_t offset) const {
  // Every piece that starts `rest` also starts the last piece that sorts no later than `rest`.
  for (std::string_view rest = text.substr(offset, kLongestPiece); rest.size() >= shortest_;) {
    const auto after = pieces_.upper_bound(rest);
    if (after == pieces_.begin()) break;
    const auto& [piece, whole_word] = *std::prev(after);
    const size_t shared = std::mismatch(piece.begin(), piece.end(), rest.begin(), rest.end()).first - piece.begin();
    const bool matches = shared == piece.size();
    if (matches && !(whole_word && (splits_word(text, offset) || splits_word(text, offset + shared)))) return shared;
    rest = rest.substr(0, matches ? shared - 1 : shared);
  }
  return 0;
}

std::vector<Span> Redactor::find_literal(std::string_view text) const {
  std::vector<Span> spans;
  for (size_t offset = 0; offset + shortest_ <= text.size(); ++offset) {
    if (!openings_[opening_hash(text.substr(offset))]) continue;
    const Span span{offset, offset + longest_piece_at(text, offset)};
    if (span.end > span.start && !is_within_marker(text, span)) append_span(spans, span);
  }
  return spans;
}

std::vector<Span> Redactor::find_escaped(std::string_view text, int depth, Escaping outer) const {
  std::vector<Span> spans = find_literal(text);
  if (depth == kDeepestEscaping) return spans;
  for (const Escaping escaping : kEscapings) {
    if (depth >= kMixedEscapingDepth && escaping != outer) continue;
    const std::string plain = unescape(text, escaping);
    if (plain == text) continue;
    // Base 64 and hexadecimal make noise of ordinary words, and noise is not worth unescaping further.
    const std::vector<Span> found = is_radix(escaping) ? find_literal(plain) : find_escaped(plain, depth + 1, escaping);
    for (const Span span : escaped_spans(text, escaping, found)) spans.push_back(span);
  }
  return merge_spans(std::move(spans));
}

std::vector<Span> Redactor::find(std::string_view text) const {
  if (empty()) return {};
  index_new_secrets();
  return find_escaped(text, 0, Escaping::Backslashes);
}

std::string Redactor::redact(std::string_view text) const {
  std::string shown;
  size_t copied = 0;
  for (const Span span : find(text)) {
    shown.append(text.substr(copied, span.start - copied)).append(kRedacted);
    copied = span.end;
  }
  return shown.append(text.substr(copied));
}

bool Redactor::is_part_of_secret(std::string_view text) const {
  text = trim(text);
  return text.size() >= shortest_ && std::ranges::any_of(secrets_, [&](const std::string& secret) {
           return memmem(secret.data(), secret.size(), text.data(), text.size()) != nullptr;
         });
}

}  // namespace bunraku
