#include "compiler/hiera_access.h"

#include "compiler/compiler.h"
#include "compiler/function.h"
#include "compiler/provenance.h"
#include "hiera/undef_symbol.h"
#include "support/error.h"
#include "support/text.h"
#include "value/types/mismatch_in_puppet.h"

namespace bunraku {
namespace {

std::optional<Value> copy_if_set(const Value* value) { return value != nullptr ? std::optional(*value) : std::nullopt; }

std::optional<Value> entry_if_given(const Value& hash, const Value& key) {
  return hash.is_hash() ? copy_if_set(hash.as_hash().find(key)) : std::nullopt;
}

/// The explanation that the compile's Provenance wants filled in for this lookup, or null.
hiera::Explanation* announce_lookup(const Scope& scope, std::string_view key, Location location) {
  Provenance* provenance = scope.compiler().node().provenance;
  return provenance != nullptr ? provenance->lookup_begins(key, location) : nullptr;
}

std::optional<Value> find_explained(ScopeCaller& caller, const Compiler& compiler, std::string_view key,
                                    hiera::Request request, hiera::Explanation& explanation) {
  request.explanation = &explanation;
  std::optional<Value> found = compiler.hiera().find(key, caller, request);
  compiler.node().provenance->lookup_ends(explanation,
                                          found ? std::optional(hiera::without_undef_symbols(*found)) : std::nullopt);
  return found;
}

std::optional<Value> find_in_data(Scope& scope, std::string_view key, const hiera::Request& request,
                                  Location location) {
  ScopeCaller caller(scope, location);
  try {
    if (hiera::Explanation* explanation = announce_lookup(scope, key, location))
      return find_explained(caller, scope.compiler(), key, request, *explanation);
    return scope.compiler().hiera().find(key, caller, request);
  } catch (Error& error) {
    if (!error.location().known() || error.location() == location) throw;
    throw error.note(fmt::format("while looking up '{}'", key), location);
  }
}

}  // namespace

std::optional<Value> ScopeCaller::variable(Symbol name) {
  const bool plain = !name.empty() && !is_digit(name.view().front()) && !contains(name, "::");
  return copy_if_set(plain ? scope_.find(name) : scope_.find_variable(name));
}

std::optional<Value> ScopeCaller::fact(std::string_view name) { return copy_if_set(scope_.compiler().fact(name)); }

std::string_view ScopeCaller::calling_class() {
  for (const Scope* scope = &scope_; scope != nullptr; scope = scope->declarer()) {
    if (scope->source().sort == Definition::Sort::Class) return scope->source().name;
  }
  return "";
}

std::optional<Value> ScopeCaller::result_type(std::string_view function) {
  const Function* found = scope_.compiler().loader().find_function(function);
  if (found == nullptr) return std::nullopt;
  const TypeRef type = found->return_type();
  return type ? Value(type) : Value();
}

Value ScopeCaller::call_function(std::string_view name, std::span<const Value> arguments) {
  return scope_.call(name, arguments, nullptr, location_);
}

Value ScopeCaller::resolve_type(std::string_view expression) { return scope_.compiler().loader().parse(expression); }

std::optional<Value> lookup_class_parameter(Scope& scope, std::string_view key) {
  ScopeCaller caller(scope);
  try {
    if (hiera::Explanation* explanation = announce_lookup(scope, key, {}))
      return find_explained(caller, scope.compiler(), key, {}, *explanation);
    return scope.compiler().hiera().class_parameter(key, caller);
  } catch (Error& error) {
    throw error.note(fmt::format("while looking up the class parameter '{}'", key));
  }
}

std::optional<Value> lookup_first(Scope& scope, const Array& keys, const Type* type, const hiera::Request& request,
                                  Location location) {
  for (const bool searching : {true, false}) {
    for (const Value& key : keys) {
      std::optional<Value> found = entry_if_given(searching ? request.overrides : request.defaults, key);
      const bool is_given = found.has_value();
      if (!found && searching) found = find_in_data(scope, key.as_string(), request, location);
      if (!found) continue;
      found = hiera::without_undef_symbols(std::move(*found));
      if (type != nullptr && !type->instance(*found)) {
        const std::string subject = is_given ? fmt::format("Value found for key '{}' in {} hash", key.as_string(),
                                                           searching ? "override" : "default values")
                                             : "Found value";
        throw worded(
            Error(errors::kTypeMismatch, "the lookup of '{}' {}", key.as_string(), describe_mismatch(*type, *found)),
            [&] { return types::wrong_type_of(subject, *type, *found); });
      }
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace bunraku
