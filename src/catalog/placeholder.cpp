#include "catalog/placeholder.h"

#include <algorithm>
#include <cstring>

#include "catalog/schema.h"
#include "support/text.h"
#include "value/binary.h"
#include "value/nested.h"
#include "value/object.h"
#include "value/secrets.h"
#include "value/sensitive.h"

namespace bunraku {
namespace {

constexpr std::string_view kPlaceholder = "Sensitive [value redacted]";
/// A regular expression that seeks the placeholder escapes only the brackets, and so is none of these.
constexpr std::string_view kPlaceholderForms[] = {
    kPlaceholder, R"(Sensitive\ \[value\ redacted\])", "Sensitive%20[value%20redacted]",
    "Sensitive%20%5Bvalue%20redacted%5D", "Sensitive+%5Bvalue+redacted%5D"};

bool value_holds_placeholder(const Value& value) {
  return any_nested(value, [](const Value& part) {
    if (part.is_string()) return holds_placeholder(part.as_string());
    if (const auto* sensitive = part.get_if<Sensitive>()) return value_holds_placeholder(sensitive->unwrap());
    if (const auto* binary = part.get_if<Binary>()) return holds_placeholder(binary->bytes());
    const Object* deferred = as_deferred(part);
    return deferred != nullptr && value_holds_placeholder(deferred->get("arguments"));
  });
}

/// A core type makes a string of each item of an array or hash. A module's code may unwrap the item, and only modules'
/// providers read `package_settings`.
bool stringifies_sensitive(const CatalogResource& resource, const CatalogParameter& parameter) {
  const auto* outer = parameter.value.get_if<Sensitive>();
  const Value& value = outer != nullptr ? outer->unwrap() : parameter.value;
  return value.is_container() && holds_sensitive(value) && parameter.name != "package_settings" &&
         find_core_schema(ascii_lower(resource.type)) != nullptr;
}

bool writes_no_value(const CatalogResource& resource) {
  const Value* ensure = resource.find("ensure");
  return resource.type == "Notify" || (ensure != nullptr && (*ensure == "absent" || *ensure == "purged"));
}

Error placeholder_error(const CatalogResource& resource, std::string_view part) {
  Error error("sensitive-placeholder",
              "{} holds '{}' in place of a secret; unwrap the value where it becomes part of a string and wrap the "
              "result, as in Sensitive(\"key=${{secret.unwrap}}\"), or render the string with EPP",
              part, kPlaceholder);
  return error.at(resource.location);
}

}  // namespace

bool holds_placeholder(std::string_view text) {
  constexpr std::string_view kLastWord = "redacted";
  if (text.size() < kPlaceholder.size() ||
      memmem(text.data(), text.size(), kLastWord.data(), kLastWord.size()) == nullptr)
    return false;
  std::string unfolded;
  for (const char c : text) {
    if (!is_space(c) || !unfolded.ends_with(' ')) unfolded += is_space(c) ? ' ' : c;
  }
  return std::any_of(std::begin(kPlaceholderForms), std::end(kPlaceholderForms),
                     [&](std::string_view form) { return contains(unfolded, form); });
}

std::optional<Error> find_placeholder(const CatalogResource& resource) {
  for (const CatalogParameter& parameter : resource.parameters) {
    const bool is_held = value_holds_placeholder(parameter.value);
    if (!is_held && !stringifies_sensitive(resource, parameter)) continue;
    if (is_metaparameter(parameter.name) || writes_no_value(resource)) continue;
    if (is_held) return placeholder_error(resource, fmt::format("'{}'", parameter.name.view()));
    Error error(
        "sensitive-placeholder",
        "a Sensitive value within '{}' would be written as '{}'; unwrap it, and wrap the whole array or hash in "
        "Sensitive",
        parameter.name.view(), kPlaceholder);
    return error.at(resource.location);
  }
  if (holds_placeholder(resource.title) && !writes_no_value(resource)) return placeholder_error(resource, "the title");
  return std::nullopt;
}

}  // namespace bunraku
