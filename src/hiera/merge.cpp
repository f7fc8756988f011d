#include "hiera/merge.h"

#include <algorithm>

#include "hiera/explanation.h"
#include "hiera/undef_symbol.h"
#include "support/error.h"
#include "value/display.h"
#include "value/type.h"

namespace bunraku::hiera {
namespace {

struct StrategyName {
  std::string_view name;
  Merge::Strategy strategy;
};

/// Puppet documents the first four, but accepts the others too.
constexpr StrategyName kStrategyNames[] = {
    {"first", Merge::Strategy::First},
    {"unique", Merge::Strategy::Unique},
    {"hash", Merge::Strategy::Hash},
    {"deep", Merge::Strategy::Deep},
    {"default", Merge::Strategy::First},
    {"unconstrained_deep", Merge::Strategy::Deep},
    {"reverse_deep", Merge::Strategy::ReverseDeep},
};

Merge::Strategy strategy_named(const Value& name) {
  for (const StrategyName& known : kStrategyNames) {
    if (name == known.name) return known.strategy;
  }
  if (name.is_undef()) throw Error("hiera-merge-unknown", "a hash of merge options needs the entry 'strategy'");
  throw Error("hiera-merge-unknown", "there is no merge strategy '{}': use first, unique, hash or deep", display(name));
}

void check_merge_option(std::string_view strategy, const Value& name, const Value& value) {
  if (name == "strategy" || strategy.ends_with("_deep")) return;
  const bool is_flag = name == "sort_merged_arrays" || name == "merge_hash_arrays" || name == "merge_debug";
  if (strategy != "deep" || (!is_flag && name != "knockout_prefix")) {
    throw Error("hiera-merge-option", "the {} merge has no option '{}'", strategy, display(name))
        .note("the deep merge takes knockout_prefix, sort_merged_arrays and merge_hash_arrays");
  }
  if (!value.is_undef() && !value.is(is_flag ? Kind::Boolean : Kind::String)) {
    throw Error("hiera-merge-option", "the merge option '{}' must be a {}, not {}", display(name),
                is_flag ? "Boolean" : "String", a_type_label(value));
  }
}

Value merge_unique(const Value& high, const Value& low) {
  Array items;
  for (const Value& side : {high, low}) {
    if (!(side.is_array() ? types::data() : types::plain(Sort::Scalar))->instance(without_undef_symbols(side))) {
      throw Error(errors::kHieraMergeMismatch, "a unique merge takes scalars and arrays of plain data, not {}{}",
                  a_type_label(side), side.is_array() ? " that holds anything else" : "");
    }
    flatten_into(items, side);
  }
  return Value::array(without_repeats(items));
}

Value merge_shallow(const Value& high, const Value& low) {
  for (const Value& side : {high, low}) {
    if (!side.is_hash() || !types::data()->instance(without_undef_symbols(side))) {
      throw Error(errors::kHieraMergeMismatch, "a hash merge takes hashes of plain data with string keys, not {}{}",
                  a_type_label(side), side.is_hash() ? " that holds anything else" : "");
    }
  }
  Hash merged = low.as_hash();
  for (const auto& [key, value] : high.as_hash()) merged.set(key, value);
  return Value::hash(std::move(merged));
}

Value merge_deep(const Value& high, const Value& low, const Value& options) {
  if (options.is_undef()) return deep_merge(high, low, {});
  if (options.as_hash().get("knockout_prefix") == "") {
    throw Error("hiera-merge-option", "the merge option 'knockout_prefix' must not be empty");
  }
  return deep_merge(high, low, DeepOptions::from(options.as_hash()));
}

}  // namespace

Merge Merge::parse(const Value& given) {
  if (!given.truthy()) return Merge();
  if (!given.is_hash()) return Merge(strategy_named(given));
  const Value name = given.as_hash().get("strategy");
  const Strategy strategy = strategy_named(name);
  for (const auto& [option, value] : given.as_hash()) check_merge_option(name.as_string(), option, value);
  return Merge(strategy, given);
}

std::string_view Merge::name() const {
  return std::ranges::find(kStrategyNames, strategy_, &StrategyName::strategy)->name;
}

std::optional<Value> Merge::gather(size_t count, Explanation* explanation,
                                   FunctionRef<std::optional<Value>(size_t)> ask) const {
  std::optional<Value> answer;
  if (strategy_ == Strategy::First || count < 2) {
    for (size_t source = 0; source < count && !answer; ++source) answer = ask(source);
    if (answer && answer->is_array() && strategy_ == Strategy::Unique) {
      return Value::array(without_repeats(answer->as_array()));
    }
    return answer;
  }
  const Trace trace(explanation, Step::Sort::Merge, name());
  for (size_t source = 0; source < count; ++source) {
    const std::optional<Value> found = ask(source);
    if (!found) continue;
    if (answer) {
      answer = combine(*answer, *found);
    } else {
      answer = strategy_ == Strategy::Unique ? Value::array(flatten(*found)) : *found;
    }
  }
  if (answer) trace.record(Step::Outcome::Merged, *answer);
  return answer;
}

Value Merge::combine(const Value& high, const Value& low) const {
  switch (strategy_) {
    case Strategy::First: break;
    case Strategy::Unique: return merge_unique(high, low);
    case Strategy::Hash: return merge_shallow(high, low);
    case Strategy::Deep: return merge_deep(high, low, options_);
    case Strategy::ReverseDeep: return merge_deep(low, high, options_);  // NOLINT(readability-suspicious-call-argument)
  }
  return high;
}

}  // namespace bunraku::hiera
