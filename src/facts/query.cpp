#include "facts/query.h"

#include <algorithm>

#include "facts/core/resolvers.h"
#include "support/number_text.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku::facts {
namespace {

Value fact_member(const Value& value, std::string_view key) {
  const int64_t index = is_numeral(key) ? leading_integer(key).value_or(-1) : -1;
  if (value.is_array()) return index >= 0 && index < std::ssize(value.as_array()) ? value.as_array()[index] : Value();
  if (!value.is_hash()) return {};
  const Value* numbered = index >= 0 ? value.as_hash().find(Value::integer(index)) : nullptr;
  return numbered != nullptr ? *numbered : value.as_hash().get(key);
}

}  // namespace

Value dig_fact(const Value& value, std::string_view path) {
  Value part = value;
  for (const std::string_view key : split(path, ".")) part = fact_member(part, key);
  return part;
}

Value changed_at(const Value& value, std::string_view path, Value (*change)(const Value&), PathSteps steps) {
  const std::string_view step = path.substr(0, path.find('.'));
  const auto changed = [&](const Value& part) {
    return step.size() == path.size() ? change(part) : changed_at(part, path.substr(step.size() + 1), change, steps);
  };
  if (steps == PathSteps::Patterns && step == "0" && value.is_array() && !value.as_array().empty()) {
    Array items = value.as_array();
    items[0] = changed(items[0]);
    return Value::array(std::move(items));
  }
  if (!value.is_hash() || (steps == PathSteps::Keys && !value.as_hash().contains(step))) return value;
  Hash entries;
  for (const auto& [key, item] : value.as_hash()) {
    const bool chosen =
        key.is_string() && (steps == PathSteps::Keys ? key.as_string() == step : lists_fact(step, key.as_string()));
    const Value kept = chosen ? changed(item) : item;
    if (!chosen || !kept.is_undef()) entries.set(key, kept);
  }
  return Value::hash(std::move(entries));
}

Value without_part(const Value& value, std::string_view path, PathSteps steps) {
  return changed_at(value, path, [](const Value&) { return Value(); }, steps);
}

Value sanitize_fact(const Value& value) {
  return map_leaves(value, [](const Value& leaf) {
    return leaf.is_string() || leaf.is_number() || leaf.is_boolean() ? leaf : Value::string(ruby_to_s(leaf));
  });
}

Value sort_fact(const Value& value) {
  check_stack();
  if (!value.is_hash()) return value;
  std::vector<std::pair<std::string, const Value*>> entries;
  for (const auto& [key, item] : value.as_hash()) entries.emplace_back(ruby_to_s(key), &item);
  std::sort(entries.begin(), entries.end());
  Hash sorted;
  for (const auto& [key, item] : entries) sorted.set(key, sort_fact(*item));
  return Value::hash(std::move(sorted));
}

}  // namespace bunraku::facts
