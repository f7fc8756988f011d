#include "support/output_excerpt.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/redactor.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// Holds more than is shown, so that a secret across a cut can be found however it is escaped.
constexpr size_t kHeldPartBytes = OutputExcerpt::kPartBytes + 64 * Redactor::kLongestPiece;
/// How far a cut moves to fall between lines.
constexpr size_t kLongestExcerptLine = 1024;

size_t end_of_first_part(std::string_view output) {
  const size_t most = std::min(output.size(), OutputExcerpt::kPartBytes);
  size_t end = 0;
  for (size_t lines = 0; lines < OutputExcerpt::kPartLines; ++lines) {
    const size_t newline = output.find('\n', end);
    if (newline >= most) return most - end < kLongestExcerptLine ? end : utf8::start_of(output, most);
    end = newline + 1;
  }
  return end;
}

size_t start_of_last_part(std::string_view output) {
  const size_t least = output.size() - std::min(output.size(), OutputExcerpt::kPartBytes);
  size_t start = output.size();
  for (size_t lines = 0; lines < OutputExcerpt::kPartLines; ++lines) {
    const size_t newline = start < 2 ? std::string_view::npos : output.rfind('\n', start - 2);
    if (newline == std::string_view::npos || newline < least) {
      return least > 0 && start - least < kLongestExcerptLine ? start : utf8::start_of(output, least);
    }
    start = newline + 1;
  }
  return start;
}

}  // namespace

void OutputExcerpt::append(std::string_view bytes) {
  for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), kHeldPartBytes))) {
    held_.append(bytes.substr(0, kHeldPartBytes));
    if (held_.size() < 4 * kHeldPartBytes) continue;
    const size_t excess = held_.size() - 2 * kHeldPartBytes;
    held_.erase(kHeldPartBytes, excess);
    dropped_ += excess;
  }
}

std::string OutputExcerpt::text() const {
  if (held_.size() <= kPartLines) return held_;
  Span cut{end_of_first_part(held_), start_of_last_part(held_)};
  if (cut.start >= cut.end) return held_;
  for (const Span secret : known_secrets().find(held_)) {
    if (secret.start < cut.start && cut.start < secret.end) cut.start = secret.start;
    if (secret.start < cut.end && cut.end < secret.end) cut.end = secret.end;
  }
  const std::string_view first = std::string_view(held_).substr(0, cut.start);
  return fmt::format("{}{}[{} bytes of output left out]\n{}", first, first.empty() || first.ends_with('\n') ? "" : "\n",
                     cut.end - cut.start + dropped_, std::string_view(held_).substr(cut.end));
}

std::string excerpt_of(std::string_view output) {
  OutputExcerpt excerpt;
  excerpt.append(output);
  return excerpt.text();
}

}  // namespace bunraku
