#pragma once

#include <string>

#include "value/value.h"

namespace bunraku::hiera {

/// The options of Ruby's deep_merge library. The last four are for version 3 configurations only.
struct DeepOptions {
  std::string knockout_prefix;
  bool sort_merged_arrays = false;
  bool merge_hash_arrays = false;
  bool preserve_unmergeables = false;
  bool overwrite_arrays = false;
  bool extend_existing_arrays = false;
  std::string unpack_arrays;

  /// Ignores the entries that it does not know.
  static DeepOptions from(const Hash& options);
};

/// Merges `high` over `low`, at every depth.
Value deep_merge(const Value& high, const Value& low, const DeepOptions& options);

/// The first of each set of equal items, in order.
Array without_repeats(const Array& items);

}  // namespace bunraku::hiera
