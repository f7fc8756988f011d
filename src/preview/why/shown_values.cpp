#include "preview/why/shown_values.h"

#include <cmath>

#include "catalog/wire.h"
#include "support/digest.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/binary.h"
#include "value/display.h"
#include "value/json.h"
#include "value/nested.h"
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
  return map_leaves(value, [&](const Value& leaf) {
    if (leaf.is(Kind::Sensitive)) return Value::string(kShownForSensitive);
    if (const auto* binary = leaf.get_if<Binary>()) return size_and_digest(binary->bytes());
    if (leaf.is_undef() || leaf.is_boolean() || (leaf.is_number() && std::isfinite(leaf.as_number()))) return leaf;
    const std::string text = display(references_as_text(leaf));
    return utf8::find_invalid(text) ? size_and_digest(text) : Value::string(of(std::string_view(text)));
  });
}

bool ShownValues::holds_secret(const Value& value) const {
  const std::string json = to_json(of(value));
  return contains(json, kShownForSensitive) || contains(json, Secrecy::kRedacted);
}

}  // namespace bunraku::preview
