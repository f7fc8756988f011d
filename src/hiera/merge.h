#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/function_ref.h"
#include "value/value.h"

namespace bunraku::hiera {

class Explanation;

/// How the values that several sources hold for one key become one answer.
class Merge {
 public:
  enum class Strategy : uint8_t { First, Unique, Hash, Deep, ReverseDeep };

  /// `options` is undef, or a Hash that needs no checking.
  explicit Merge(Strategy strategy = Strategy::First, Value options = {})
      : strategy_(strategy), options_(std::move(options)) {}
  /// From a strategy's name, a hash with `strategy` and options, or undef. Throws Error for anything else.
  static Merge parse(const Value& given);

  Strategy strategy() const { return strategy_; }
  std::string_view name() const;

  /// Asks sources 0 to `count` - 1, in order of priority and only as far as needed, and combines their answers.
  /// Layers, levels and a level's paths each go through this, and a list of one is treated apart, as in Puppet.
  std::optional<Value> gather(size_t count, Explanation* explanation,
                              FunctionRef<std::optional<Value>(size_t)> ask) const;
  /// Throws Error if the two do not suit the strategy.
  Value combine(const Value& high, const Value& low) const;

 private:
  Strategy strategy_;
  Value options_;
};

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
