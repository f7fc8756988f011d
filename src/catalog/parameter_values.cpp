#include "catalog/parameter_values.h"

#include "support/number_text.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"
#include "value/sensitive.h"

namespace bunraku {

Value unwrapped_parameter(const CatalogResource& resource, std::string_view name) {
  const Value* value = resource.find(name);
  if (value == nullptr) return {};
  const auto* secret = value->get_if<Sensitive>();
  return secret != nullptr ? secret->unwrap() : *value;
}

std::optional<bool> boolean_in(const Value& value) {
  if (value.is_boolean()) return value.as_boolean();
  const std::string word = ascii_lower(value.string_or());
  if (word == "true" || word == "yes") return true;
  return word == "false" || word == "no" ? std::optional(false) : std::nullopt;
}

std::optional<int64_t> integer_in(const Value& value) {
  if (value.is_integer()) return value.as_integer();
  return value.is_string() ? plain_integer(value.as_string()) : std::nullopt;
}

Array items_of(const Value& value) {
  Array items = flatten(value);
  std::erase_if(items, [](const Value& item) { return item.is_undef(); });
  return items;
}

std::vector<std::string> strings_of(const Value& value) {
  return value.is_undef() ? std::vector<std::string>() : strings_of(items_of(value), ruby_to_s);
}

}  // namespace bunraku
