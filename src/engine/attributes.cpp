#include "engine/attributes.h"

#include <algorithm>

#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {

void reject(const Resource& resource, std::string_view attribute, std::string_view reason) {
  throw Error("parameter-invalid", "Parameter {} failed on {}: {}", attribute, resource.reference(), reason)
      .at(resource.location());
}

void reject_value(const Resource& resource, std::string_view attribute, std::string_view expected) {
  const std::string got = resource.is_sensitive(attribute) ? "[redacted]" : event_text(resource.declared(attribute));
  reject(resource, attribute, fmt::format("expected {}, got {}", expected, got));
}

bool flag(const Resource& resource, std::string_view attribute, bool fallback) {
  const Value value = resource.declared(attribute);
  if (value.is_undef()) return fallback;
  if (value.is_boolean()) return value.as_boolean();
  const std::string word = value.is_string() ? ascii_lower(value.as_string()) : "";
  if (word == "true" || word == "yes") return true;
  if (word == "false" || word == "no") return false;
  reject_value(resource, attribute, "true or false");
}

std::string_view choice(const Resource& resource, std::string_view attribute,
                        std::initializer_list<std::string_view> choices, std::string_view fallback) {
  const std::vector<std::string> words = texts_of(resource.declared(attribute));
  if (words.empty()) return fallback;
  const auto* found = std::find(choices.begin(), choices.end(), words.front());
  if (found != choices.end()) return *found;
  reject_value(resource, attribute, "one of " + join(std::vector<std::string>(choices.begin(), choices.end()), ", "));
}

std::optional<std::string> text(const Resource& resource, std::string_view attribute) {
  const Value value = resource.declared(attribute);
  if (value.is_undef()) return std::nullopt;
  if (!value.is_string() && !value.is_number()) reject_value(resource, attribute, "a string");
  std::string result = ruby_to_s(value);
  if (result.find('\0') != std::string::npos) reject(resource, attribute, "it holds a NUL byte");
  return result;
}

std::optional<std::string> path_text(const Resource& resource, std::string_view attribute) {
  std::optional<std::string> path = text(resource, attribute);
  if (path && !path->starts_with('/')) reject_value(resource, attribute, "a fully qualified path");
  return path;
}

std::optional<int64_t> whole_number(const Resource& resource, std::string_view attribute, int64_t least) {
  const Value value = resource.declared(attribute);
  if (value.is_undef()) return std::nullopt;
  const std::optional<int64_t> number = integer_in(value);
  if (!number || *number < least) reject_value(resource, attribute, fmt::format("a whole number from {} up", least));
  return number;
}

}  // namespace bunraku::engine
