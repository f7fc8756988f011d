#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bunraku {

/// Keeps the start and the end of a program's output, in bounded memory, for people to read.
class OutputExcerpt {
 public:
  /// Each of the two parts has at most so many bytes and lines. Every line may become an entry in a report.
  static constexpr size_t kPartBytes = size_t{512} << 10;
  static constexpr size_t kPartLines = 5000;

  void append(std::string_view bytes);
  /// All of the output if it fits the two parts. Otherwise a line between them says how much is left out. No cut falls
  /// inside one of the `known_secrets`, since a part of a secret could not be redacted.
  std::string text() const;

 private:
  std::string held_;
  uint64_t dropped_ = 0;  ///< From the middle of `held_`.
};

std::string excerpt_of(std::string_view output);

}  // namespace bunraku
