#include "value/secrets.h"

#include "support/stack_guard.h"
#include "support/text.h"
#include "value/binary.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/object.h"
#include "value/sensitive.h"

namespace bunraku {
namespace {

void add_secret_string(Redactor& redactor, std::string_view secret) {
  // The placeholder is no secret, and the error that rejects it has to quote it.
  static const std::string placeholder = Sensitive(Value()).to_string();
  const auto add = [&](std::string_view text) {
    if (trim(text) != placeholder) redactor.add(text);
  };
  add(secret);
  // Of "NAME=value" in an environment or an option, a program sees the value alone.
  const size_t equals = secret.find('=');
  if (equals != std::string_view::npos && !contains(secret.substr(0, equals), "\n")) add(secret.substr(equals + 1));
}

}  // namespace

void add_secrets(Redactor& redactor, const Value& value, bool is_secret) {
  if (!is_secret && value.kind() <= Kind::String) return;
  check_stack();
  if (value.is_string()) {
    add_secret_string(redactor, value.as_string());
  } else if (const auto* sensitive = value.get_if<Sensitive>()) {
    add_secrets(redactor, sensitive->unwrap(), true);
  } else if (value.is_array()) {
    for (const Value& item : value.as_array()) add_secrets(redactor, item, is_secret);
  } else if (value.is_hash()) {
    for (const Hash::Entry& entry : value.as_hash()) add_secrets(redactor, entry.value, is_secret);
  } else if (const Object* deferred = as_deferred(value)) {
    add_secrets(redactor, deferred->get("arguments"));
  } else if (const auto* binary = value.get_if<Binary>(); binary != nullptr && is_secret) {
    redactor.add(binary->bytes());
  } else if (is_secret && (value.is_integer() || value.is(Kind::Uri))) {
    redactor.add(ruby_to_s(value));
  }
}

Value redact_strings(const Redactor& redactor, const Value& value) {
  return map_strings(value, [&](const Value& string) {
    return redactor.found_in(string.as_string()) ? Value::string(redactor.redact(string.as_string())) : string;
  });
}

bool holds_sensitive(const Value& value) {
  return any_nested(value, [](const Value& part) { return part.is(Kind::Sensitive); });
}

}  // namespace bunraku
