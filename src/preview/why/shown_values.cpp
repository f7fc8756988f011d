#include "preview/why/shown_values.h"

#include <cmath>

#include "catalog/wire.h"
#include "support/digest.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/binary.h"
#include "value/display.h"
#include "value/json.h"
#include "value/object.h"
#include "value/sensitive.h"

namespace bunraku::preview {
namespace {

constexpr std::string_view kShownForSensitive = "(Sensitive)";

Value size_and_digest(std::string_view bytes) {
  return Value::string(
      fmt::format("({} bytes, sha256 {})", bytes.size(), hex_digest(Digest::Algorithm::Sha256, bytes)));
}

}  // namespace

ShownValues::ShownValues(const ResourceTable& resources, const Array& opened_secrets) {
  for (const Value& secret : opened_secrets) secrecy_.add_all(secret);
  for (const auto& resource : resources.all()) {
    for (const auto& entry : resource->attributes()) collect(entry.value.value);
  }
}

void ShownValues::collect(const Value& value) {
  check_stack();
  if (const auto* sensitive = value.get_if<Sensitive>()) {
    secrecy_.add_all(sensitive->unwrap());
  } else if (const auto* object = value.get_if<Object>()) {
    for (const Value& item : object->attributes()) collect(item);
  } else if (value.is_array()) {
    for (const Value& item : value.as_array()) collect(item);
  } else if (value.is_hash()) {
    for (const auto& entry : value.as_hash()) collect(entry.value);
  }
}

Value ShownValues::of(const Value& value) const {
  check_stack();
  if (value.is(Kind::Sensitive)) return Value::string(kShownForSensitive);
  if (const auto* binary = value.get_if<Binary>()) return size_and_digest(binary->bytes());
  if (value.is_array()) {
    Array items;
    for (const Value& item : value.as_array()) items.push_back(of(item));
    return Value::array(std::move(items));
  }
  if (value.is_hash()) {
    Hash entries;
    for (const auto& [key, item] : value.as_hash()) entries.set(of(key), of(item));
    return Value::hash(std::move(entries));
  }
  if (value.is_undef() || value.is_boolean() || (value.is_number() && std::isfinite(value.as_number()))) return value;
  const std::string text = display(references_as_text(value));
  return utf8::find_invalid(text) ? size_and_digest(text) : Value::string(of(std::string_view(text)));
}

bool ShownValues::holds_secret(const Value& value) const {
  const std::string json = to_json(of(value));
  return contains(json, kShownForSensitive) || contains(json, difference::Secrecy::kRedacted);
}

}  // namespace bunraku::preview
