#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hiera/cache.h"
#include "support/source.h"
#include "value/value.h"

namespace bunraku::hiera {

/// Where a source has a key.
struct KeyOrigin {
  Location location;  ///< Its line is 0 if only the file is known.
  /// Before any interpolation or decryption, if the file has the key at its top.
  std::optional<Value> value;
};

/// Nothing if the file lacks the key at its top, or is invalid: that must fail only the lookups that read it.
std::optional<KeyOrigin> find_key_in_file(Cache& cache, const std::string& path, Format format, std::string_view key);
/// For a backend of the site's own, which has read `files`, the likeliest first, and has given `answer` for `key`.
KeyOrigin find_key_origin(Cache& cache, const std::vector<std::string>& files, std::string_view key,
                          const Value& answer);

}  // namespace bunraku::hiera
