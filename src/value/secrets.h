#pragma once

#include "support/redactor.h"
#include "value/value.h"

namespace bunraku {

/// Adds the contents of each Sensitive in `value`, at any depth and among the arguments of a Deferred. With
/// `is_secret`, all of `value` counts as Sensitive.
void add_secrets(Redactor& redactor, const Value& value, bool is_secret = false);

/// `value` with each string in its arrays and hashes redacted.
Value redact_strings(const Redactor& redactor, const Value& value);

/// Whether `value` is a Sensitive, or an array or hash with one at any depth.
bool holds_sensitive(const Value& value);

}  // namespace bunraku
