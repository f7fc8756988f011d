#pragma once

// Lenient readers of the forms in which programs quote a string, mostly for the Redactor. They take any input, and make
// no attempt to find where a quotation starts or ends.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bunraku {

/// The bytes of a string from `start` up to `end`.
struct Span {
  size_t start = 0;
  size_t end = 0;
};

enum class Escaping : uint8_t {
  Backslashes,  ///< Ruby's `inspect` and `Shellwords`, JSON, C, Python, regular expressions.
  Quotes,       ///< A quote within quotes: the shell's '\'' and '"'"', and the doubling of SQL, YAML and CSV.
  Percent,      ///< URLs.
  Form,         ///< URLs, with "+" for a space.
  Entities,     ///< XML and HTML.
  // Digits that may be wrapped into lines. The number is how many of each run are skipped, to find the alignment.
  Base64From0,
  Base64From1,
  Base64From2,
  Base64From3,
  HexFrom0,
  HexFrom1,
};

constexpr Escaping kEscapings[] = {Escaping::Backslashes, Escaping::Quotes,      Escaping::Percent,
                                   Escaping::Form,        Escaping::Entities,    Escaping::Base64From0,
                                   Escaping::Base64From1, Escaping::Base64From2, Escaping::Base64From3,
                                   Escaping::HexFrom0,    Escaping::HexFrom1};

constexpr bool is_radix(Escaping escaping) { return escaping >= Escaping::Base64From0; }

/// `text` with one layer of `escaping` undone. What is not escaped stays, except that a radix drops it.
std::string unescape(std::string_view text, Escaping escaping);
/// Where in `text` the `spans` of `unescape(text, escaping)` came from. They must be in order, and not overlap.
std::vector<Span> escaped_spans(std::string_view text, Escaping escaping, std::vector<Span> spans);

/// Undoes the `\040` of the kernel's mount tables, and udev's `\x20`.
std::string unescape_kernel_field(std::string_view text);

}  // namespace bunraku
