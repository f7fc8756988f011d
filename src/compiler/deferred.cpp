#include "compiler/deferred.h"

#include "compiler/scope.h"
#include "support/stack_guard.h"
#include "value/binary.h"
#include "value/nested.h"
#include "value/object.h"
#include "value/secrets.h"
#include "value/sensitive.h"

namespace bunraku {
namespace {

/// Nothing if `value` holds no Deferred. A function gets the bytes of a Binary as a String.
std::optional<Value> resolved_form(const Value& value, Scope& scope, Redactor* secrets, bool is_argument);

Value resolve_part(const Value& value, Scope& scope, Redactor* secrets, bool is_argument, bool& changed) {
  auto resolved = resolved_form(value, scope, secrets, is_argument);
  changed = changed || resolved.has_value();
  return std::move(resolved).value_or(value);
}

Value call_deferred_function(const Object& deferred, Scope& scope, Redactor* secrets) {
  const Value name = deferred.get("name");
  const Value given = deferred.get("arguments");
  Array arguments = given.is_array() ? resolved_form(given, scope, secrets, true).value_or(given).as_array() : Array();
  if (!name.as_string().starts_with('$')) return scope.call(name.as_string(), arguments);
  // Deferred('$facts', ['os']) digs into a variable.
  const Value* variable = scope.find_variable(name.as_string().substr(1));
  arguments.insert(arguments.begin(), variable != nullptr ? *variable : Value());
  return scope.call("dig", arguments);
}

std::optional<Value> resolved_form(const Value& value, Scope& scope, Redactor* secrets, bool is_argument) {
  check_stack();
  if (const Object* deferred = as_deferred(value)) {
    Value result = call_deferred_function(*deferred, scope, secrets);
    if (secrets != nullptr) add_secrets(*secrets, result);
    return result;
  }
  if (is_argument && value.is(Kind::Binary)) return Value::string(value.as<Binary>().bytes());
  bool changed = false;
  Value result;
  if (value.is_array()) {
    result = array_from(value.as_array(),
                        [&](const Value& item) { return resolve_part(item, scope, secrets, is_argument, changed); });
  } else if (value.is_hash()) {
    Hash entries;
    for (const auto& [key, item] : value.as_hash())
      entries.set(key, resolve_part(item, scope, secrets, is_argument, changed));
    result = Value::hash(std::move(entries));
  } else if (const Sensitive* secret = value.get_if<Sensitive>()) {
    result = Value::make<Sensitive>(resolve_part(secret->unwrap(), scope, secrets, is_argument, changed));
  }
  return changed ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace

Value resolve_deferred(const Value& value, Scope& scope, Redactor* secrets) {
  return resolved_form(value, scope, secrets, false).value_or(value);
}

}  // namespace bunraku
