#pragma once

#include <optional>
#include <string>

#include "support/error.h"
#include "support/text.h"
#include "value/value.h"

namespace bunraku::types {

/// `%[flags][width][.precision]letter`, as `String.new` takes it.
struct Format {
  std::string text;  ///< As written.
  std::string flags;
  std::optional<size_t> width;
  std::optional<size_t> precision;
  char letter = 's';

  /// Throws Error if `text` is no format.
  static Format parse(std::string_view text);

  bool has(char flag) const { return contains(flags, flag); }
  bool alternative() const { return has('#'); }
  /// For a letter that is not among those that values of `type` know.
  Error unsuitable(std::string_view type, std::string_view letters) const;
};

/// Anything but an Array, a Hash or an Iterator. `depth` is given where objects are to take several lines.
std::string format_single(const Value& value, const Format& format, std::optional<int> depth);

}  // namespace bunraku::types
