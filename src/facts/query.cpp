#include "facts/query.h"

#include <algorithm>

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
