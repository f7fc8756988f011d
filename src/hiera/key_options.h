#pragma once

#include <string_view>
#include <vector>

#include "value/value.h"

namespace bunraku {
class Regex;
}

namespace bunraku::hiera {

/// A `lookup_options` hash, ready to be asked about keys.
class KeyOptions {
 public:
  /// From a Hash that `check` has passed, or undef. Throws Error for an invalid pattern.
  explicit KeyOptions(Value options = {});

  /// Throws Error unless `options` is undef or a Hash that, if `module` is given, speaks only of that module's keys.
  static void check(const Value& options, std::string_view module);
  /// The entry for `key` itself, or else that of the first pattern to match it. Undef unless that is a Hash.
  Value of(const Value& key) const;

 private:
  struct Pattern {
    const Regex* regex;
    Value options;
  };

  Value options_;
  std::vector<Pattern> patterns_;
};

}  // namespace bunraku::hiera
