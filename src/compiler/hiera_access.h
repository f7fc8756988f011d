#pragma once

#include <optional>
#include <string_view>

#include "hiera/lookup.h"
#include "support/source.h"
#include "value/value.h"

namespace bunraku {

class Scope;
class Type;

/// Lets Hiera read the variables of a scope and call functions in it.
class ScopeCaller final : public hiera::Caller {
 public:
  /// `location` is that of the code that asks, if it is known.
  explicit ScopeCaller(Scope& scope, Location location = {}) : scope_(scope), location_(location) {}

  std::optional<Value> variable(Symbol name) override;
  std::optional<Value> fact(std::string_view name) override;
  std::string_view calling_class() override;
  std::optional<Value> result_type(std::string_view function) override;
  Value call_function(std::string_view name, std::span<const Value> arguments) override;
  Value resolve_type(std::string_view expression) override;

 private:
  Scope& scope_;
  Location location_;
};

/// The automatic lookup of "class::parameter", in the class's scope. Nothing if no layer has it. An undef that is
/// found should give way to the parameter's default, if it has one.
std::optional<Value> lookup_class_parameter(Scope& scope, std::string_view key);

/// The value of the first of `keys`, which are Strings, that the request's overrides or the data have, or else that its
/// defaults have. Throws Error if that is not a `type`, which may be null.
std::optional<Value> lookup_first(Scope& scope, const Array& keys, const Type* type, const hiera::Request& request,
                                  Location location = {});

}  // namespace bunraku
