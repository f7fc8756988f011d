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

/// `value` itself if it holds no Deferred. A function gets the bytes of a Binary as a String.
Value resolved_form(const Value& value, Scope& scope, Redactor* secrets, bool is_argument);

Value call_deferred_function(const Object& deferred, Scope& scope, Redactor* secrets) {
  const Value name = deferred.get("name");
  Array arguments = resolved_form(deferred.get("arguments"), scope, secrets, true).array_or_empty();
  if (!name.as_string().starts_with('$')) return scope.call(name.as_string(), arguments);
  // Deferred('$facts', ['os']) digs into a variable.
  const Value* variable = scope.find_variable(name.as_string().substr(1));
  arguments.insert(arguments.begin(), variable != nullptr ? *variable : Value());
  return scope.call("dig", arguments);
}

Value resolved_form(const Value& value, Scope& scope, Redactor* secrets, bool is_argument) {
  check_stack();
  if (const Object* deferred = as_deferred(value)) {
    Value result = call_deferred_function(*deferred, scope, secrets);
    if (secrets != nullptr) add_secrets(*secrets, result);
    return result;
  }
  if (is_argument && value.is(Kind::Binary)) return Value::string(value.as<Binary>().bytes());
  const auto resolve = [&](const Value& part) { return resolved_form(part, scope, secrets, is_argument); };
  if (const Sensitive* secret = value.get_if<Sensitive>()) {
    const Value contents = resolve(secret->unwrap());
    return is_untouched(secret->unwrap(), contents) ? value : Value::make<Sensitive>(contents);
  }
  return value.is_container() ? convert_contents(value, resolve) : value;
}

}  // namespace

Value resolve_deferred(const Value& value, Scope& scope, Redactor* secrets) {
  return resolved_form(value, scope, secrets, false);
}

}  // namespace bunraku
