// Ruby's deep_merge library, which Hiera's deep merge is.

#include <algorithm>

#include "hiera/merge.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/compare.h"
#include "value/display.h"

namespace bunraku::hiera {
namespace {

/// Ruby merges a value that has no counterpart with a shallow copy of itself, in place. That drops repeats and applies
/// knockouts, and what comes of it depends on whether the two sides are one object, so sites' catalogs do too.
enum class Sharing : uint8_t { None, Members, Whole };

class DeepMerger {
 public:
  explicit DeepMerger(const DeepOptions& options)
      : options_(options),
        knockout_(options.knockout_prefix.empty() ? nullptr : &Regex::get("^" + options.knockout_prefix)) {}

  Value merge(const Value& high, const Value& low, Sharing sharing) const {
    check_stack();
    if (high.is_undef()) return low;
    if (!low.truthy() && !options_.preserve_unmergeables) return high;
    if (high.is_array()) return options_.overwrite_arrays ? high : merge_array(high.as_array(), low, sharing);
    if (low.is_array() && options_.extend_existing_arrays) return extend(low.as_array(), high);
    if (!high.is_hash()) return replace(high, low);
    if (low.is_hash()) return merge_hashes(high.as_hash(), low.as_hash(), sharing);
    if (high.as_hash().empty() || options_.preserve_unmergeables) return low;
    return take_over(high.as_hash());
  }

 private:
  static Sharing of_members(Sharing sharing) { return sharing == Sharing::None ? Sharing::None : Sharing::Whole; }

  static Value extend(Array items, const Value& high) {
    items.insert(items.end(), high.is_hash() ? high.as_hash().size() : 1, high);
    return Value::array(std::move(items));
  }

  Value merge_hashes(const Hash& high, Hash merged, Sharing sharing) const {
    for (const auto& [key, value] : high) {
      const Value counterpart = merged.get(key);
      merged.set(key, counterpart.truthy() ? merge(value, counterpart, of_members(sharing))
                                           : merge(value, value, Sharing::Members));
    }
    return Value::hash(std::move(merged));
  }

  /// A hash replaces anything else at its first entry, and its other entries then meet themselves.
  Value take_over(const Hash& high) const {
    Hash merged;
    for (const auto& [key, value] : high) merged.set(key, merged.empty() ? value : merge(value, value, Sharing::Whole));
    return Value::hash(std::move(merged));
  }

  bool is_knockout(const Value& value) const {
    return knockout_ != nullptr && value.is_string() && knockout_->matches(value.as_string());
  }

  Value replace(const Value& high, const Value& low) const {
    if (options_.preserve_unmergeables) return low;
    return is_knockout(high) ? Value::string("") : high;
  }

  Array unpack(const Array& items) const {
    if (options_.unpack_arrays.empty()) return items;
    const std::string whole = join(strings_of(flatten(Value::array(items)), ruby_to_s), options_.unpack_arrays);
    return vector_of<Value>(Regex::get(Regex::escape(options_.unpack_arrays)).split(whole), Value::string);
  }

  Value merge_array(const Array& given, const Value& low, Sharing sharing) const {
    Array high = unpack(given);
    if (!low.is_array()) {
      std::erase_if(high, [&](const Value& item) { return is_knockout(item); });
      return options_.preserve_unmergeables ? low : Value::array(std::move(high));
    }
    Array merged = unpack(low.as_array());
    if (knockout_ != nullptr && sharing == Sharing::Whole) {
      knock_out(merged, merged);
      high = merged;
    } else if (knockout_ != nullptr) {
      knock_out(high, merged);
    }
    if (options_.merge_hash_arrays && all_hashes(high) && all_hashes(merged)) {
      merge_by_position(high, merged, sharing);
    } else {
      merged.insert(merged.end(), high.begin(), high.end());
      merged = without_repeats(merged);
    }
    if (options_.sort_merged_arrays) sort(merged);
    return Value::array(std::move(merged));
  }

  /// Removes the knockouts from `high`, and what they name from `low`. The two may be one array, which then shrinks
  /// under the walk as it does in Ruby.
  void knock_out(Array& high, Array& low) const {
    if (std::erase(high, Value::string(options_.knockout_prefix)) > 0) low.clear();
    size_t kept = 0;
    for (size_t at = 0; at < high.size(); ++at) {
      const Value item = high[at];
      if (is_knockout(item)) {
        std::erase(low, Value::string(knockout_->replace_all(item.as_string(), "")));
        std::erase(low, item);
      } else {
        high[kept++] = item;
      }
    }
    high.resize(std::min(kept, high.size()));
  }

  static bool all_hashes(const Array& items) {
    return std::all_of(items.begin(), items.end(), [](const Value& item) { return item.is_hash(); });
  }

  void merge_by_position(const Array& high, Array& merged, Sharing sharing) const {
    for (size_t at = 0; at < high.size(); ++at) {
      if (at < merged.size()) {
        merged[at] = merge(high[at], merged[at], of_members(sharing));
      } else {
        merged.push_back(high[at]);
      }
    }
  }

  static void sort(Array& items) {
    std::stable_sort(items.begin(), items.end(), [](const Value& a, const Value& b) {
      if (const auto order = ruby_compare(a, b)) return *order < 0;
      throw Error("hiera-unsortable", "sort_merged_arrays cannot compare {} with {}", a_type_label(a), a_type_label(b));
    });
  }

  const DeepOptions& options_;
  const Regex* knockout_;
};

}  // namespace

DeepOptions DeepOptions::from(const Hash& options) {
  const auto text = [&](std::string_view name) {
    return options.get(name).truthy() ? ruby_to_s(options.get(name)) : "";
  };
  return {.knockout_prefix = text("knockout_prefix"),
          .sort_merged_arrays = options.get("sort_merged_arrays").truthy(),
          .merge_hash_arrays = options.get("merge_hash_arrays").truthy(),
          .preserve_unmergeables = options.get("preserve_unmergeables").truthy(),
          .overwrite_arrays = options.get("overwrite_arrays").truthy(),
          .extend_existing_arrays = options.get("extend_existing_arrays").truthy(),
          .unpack_arrays = text("unpack_arrays")};
}

Value deep_merge(const Value& high, const Value& low, const DeepOptions& options) {
  return DeepMerger(options).merge(high, low, Sharing::None);
}

Array without_repeats(const Array& items) {
  Hash seen;
  Array distinct;
  for (const Value& item : items) {
    if (seen.set(item, Value()).size() > distinct.size()) distinct.push_back(item);
  }
  return distinct;
}

}  // namespace bunraku::hiera
