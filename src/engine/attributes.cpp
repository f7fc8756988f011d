#include "engine/attributes.h"

#include "engine/puppet_reasons.h"
#include "support/number_text.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku::engine {
namespace {

std::string unexpected_value(std::string_view expected, const Value& value, bool sensitive) {
  return fmt::format("expected {}, got {}", expected, sensitive ? "[redacted]" : event_text(value));
}

const Attribute* find_attribute_row(const CoreType* type, std::string_view attribute) {
  const Attribute* row = type != nullptr ? type->find(attribute) : nullptr;
  return row != nullptr ? row : find_metaparameter(attribute);
}

Error invalid_parameter(const CatalogResource& resource, std::string_view attribute, std::string_view reason) {
  const auto in_puppet = [&] {
    const Attribute* row = find_attribute_row(find_core_type(ascii_lower(resource.type)), attribute);
    return rejected_in_puppet(resource, attribute, row, reason);
  };
  return worded(Error("parameter-invalid", "Parameter {} failed on {}: {}", attribute, resource.reference(), reason),
                in_puppet)
      .at(resource.location);
}

Value allowed_value(const Resource& resource, const Attribute& row) {
  Value value = resource.declared(row.name);
  if (const auto expected = row.expected_instead_of(value)) reject_value(resource, row.name, *expected);
  return value;
}

}  // namespace

void reject(const Resource& resource, std::string_view attribute, std::string_view reason) {
  throw invalid_parameter(resource.declaration(), attribute, reason);
}

void reject_value(const Resource& resource, std::string_view attribute, std::string_view expected) {
  reject(resource, attribute,
         unexpected_value(expected, resource.declared(attribute), resource.is_sensitive(attribute)));
}

const Attribute& attribute_row(const Resource& resource, std::string_view attribute) {
  const Attribute* row = find_attribute_row(resource.type().schema().core, attribute);
  assert(row != nullptr);
  return *row;
}

bool flag(const Resource& resource, std::string_view attribute) {
  const Attribute& row = attribute_row(resource, attribute);
  return boolean_in(allowed_value(resource, row)).value_or(row.default_value == "true");
}

std::string_view choice(const Resource& resource, std::string_view attribute) {
  const Attribute& row = attribute_row(resource, attribute);
  const std::vector<std::string> words = strings_of(allowed_value(resource, row));
  return words.empty() ? row.default_value : row.word_for(words.front()).value_or("");
}

int64_t whole_number(const Resource& resource, std::string_view attribute) {
  const Attribute& row = attribute_row(resource, attribute);
  const Value value = allowed_value(resource, row);
  return value.is_undef() ? leading_integer(row.default_value).value_or(0) : integer_in(value).value_or(0);
}

std::optional<std::string> optional_string(const Resource& resource, std::string_view attribute) {
  const Value value = resource.declared(attribute);
  if (value.is_undef()) return std::nullopt;
  if (!value.is_string() && !value.is_number()) reject_value(resource, attribute, "a string");
  std::string result = ruby_to_s(value);
  if (result.find('\0') != std::string::npos) reject(resource, attribute, "it holds a NUL byte");
  return result;
}

std::optional<std::string> optional_path(const Resource& resource, std::string_view attribute) {
  std::optional<std::string> path = optional_string(resource, attribute);
  if (path && !path->starts_with('/')) reject_value(resource, attribute, "a fully qualified path");
  return path;
}

std::vector<Error> find_invalid_values(const CatalogResource& resource) {
  const bool is_builtin = resource.kind == ResourceKind::CompilableType;
  const CoreType* type = is_builtin ? find_core_type(ascii_lower(resource.type)) : nullptr;
  std::vector<Error> errors;
  for (const auto& [name, value] : resource.parameters) {
    const Attribute* row = find_attribute_row(type, name);
    if (row == nullptr || any_nested(value, [](const Value& part) { return part.kind() > Kind::Hash; })) continue;
    const std::optional<std::string> expected = row->expected_instead_of(value);
    if (!expected || has_word(row->foreign_words, value.string_or())) continue;
    errors.push_back(invalid_parameter(resource, name, unexpected_value(*expected, value, false)));
  }
  return errors;
}

}  // namespace bunraku::engine
