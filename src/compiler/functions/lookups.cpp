#include "compiler/compiler.h"
#include "compiler/functions/helpers.h"
#include "compiler/hiera_access.h"
#include "hiera/backends.h"
#include "support/text.h"
#include "value/display.h"
#include "value/twinned.h"
#include "value/types/mismatch_in_puppet.h"

namespace bunraku {
namespace {

/// A call of `lookup` or one of the older `hiera` functions, whichever way its arguments were given.
struct LookupArguments {
  Value names;
  Value type;
  std::optional<Value> fallback;
  hiera::Request request;
};

Error key_not_found(const Call& call, const Array& keys) {
  Error error(errors::kHieraNotFound, "{}() found no value for {}'{}'", call.name, keys.size() == 1 ? "" : "any of ",
              ruby_join(keys, "', '"));
  if (keys.size() == 1) {
    error.note(fmt::format("to see where it looked, run: bunraku lookup --explain {}", keys.front().as_string()));
  }
  return error;
}

Value run_lookup(const Call& call, const LookupArguments& given) {
  const Array keys = flatten(given.names);
  const Type* type = given.type.get_if<Type>();
  if (auto found = lookup_first(call.scope, keys, type, given.request, call.location)) return *found;
  if (call.block == nullptr && !given.fallback) throw key_not_found(call, keys);
  Value fallback = call.block != nullptr ? (*call.block)({given.names}) : *given.fallback;
  if (type != nullptr && !type->instance(fallback)) {
    const char* subject = call.block != nullptr ? "Value returned from default block" : "Default value";
    throw worded(Error(errors::kTypeMismatch, "the default for '{}' {}", ruby_join(keys, "', '"),
                       describe_mismatch(*type, fallback)),
                 [&] { return types::wrong_type_of(subject, *type, fallback); });
  }
  return fallback;
}

std::optional<Value> argument_if_given(const Call& call, size_t position) {
  return position < call.size() ? std::optional(call.arg(position)) : std::nullopt;
}

Value lookup_by_position(Call& call) {
  return run_lookup(call, {call.arg(0), call.arg(1), argument_if_given(call, 3), {.merge = call.arg(2)}});
}

Value lookup_with_options(Call& call) {
  const Hash& options = call.hash(call.size() - 1);
  const Value* fallback = options.find("default_value");
  return run_lookup(call, {.names = call.size() == 1 ? options.get("name") : call.arg(0),
                           .type = options.get("value_type"),
                           .fallback = fallback != nullptr ? std::optional(*fallback) : std::nullopt,
                           .request = {.merge = options.get("merge"),
                                       .overrides = options.get("override"),
                                       .defaults = options.get("default_values_hash")}});
}

Value lookup_classic(const Call& call, std::string_view strategy) {
  call.compiler().hiera().deprecate(call.name, fmt::format("the function '{}' is deprecated; use 'lookup'", call.name));
  const bool has_block = call.block != nullptr;
  return run_lookup(
      call,
      {.names = call.arg(0),
       .fallback = has_block ? std::nullopt : argument_if_given(call, 1),
       .request = {.merge = Value::string(strategy), .classic = true, .extra_levels = call.arg(has_block ? 1 : 2)}});
}

Value hiera_first(Call& call) { return lookup_classic(call, "first"); }
Value hiera_array(Call& call) { return lookup_classic(call, "unique"); }
Value hiera_hash(Call& call) { return lookup_classic(call, "hash"); }

Value hiera_include(Call& call) {
  const Value classes = lookup_classic(call, "unique");
  if (classes.is_undef()) throw key_not_found(call, {call.arg(0)});
  const bool empty = classes == "" || (classes.is_container() && container_size(classes) == 0);
  return empty ? Value() : call.scope.call("include", {&classes, 1}, nullptr, call.location);
}

Value extlookup(Call& call) {
  ScopeCaller caller(call.scope, call.location);
  if (auto found = call.compiler().hiera().extlookup(call.string(0), display(call.arg(2)), caller)) return *found;
  if (call.size() > 1) return legacy_argument(call.arg(1));
  throw Error(errors::kHieraNotFound, "extlookup() found no value for '{}'", call.string(0))
      .note("it reads $extlookup_datadir/NAME.csv for each name in $extlookup_precedence");
}

Value builtin_backend(Call& call) {
  return hiera::call_builtin_backend(without_prefix(call.name, "::"), call.arguments);
}

#define LOOKUP_NAMES "Variant[String, Array[String]]"
#define LOOKUP_MERGE "Variant[String[1], Hash[String, Scalar]]"
#define LOOKUP_OPTIONS                                                                                      \
  "value_type => Optional[Type], default_value => Optional[Any], override => Optional[Hash[String, Any]], " \
  "default_values_hash => Optional[Hash[String, Any]], merge => Optional[" LOOKUP_MERGE "]"

constexpr std::string_view kClassicWithDefault = "String $key, Any $default?, Any $first_level?";
constexpr std::string_view kClassicWithBlock = "String $key, Any $first_level?, Callable[1, 1] &$default";
constexpr std::string_view kDataHashBackend = "Hash $options, Puppet::LookupContext $context";

constexpr Builtin kLookupBuiltins[] = {
    {"lookup", LOOKUP_NAMES " $name, Type $value_type?, " LOOKUP_MERGE " $merge?, Callable[1, 1] &$default?",
     lookup_by_position, "A value from Hiera's data."},
    {"lookup", LOOKUP_NAMES " $name, Optional[Type] $value_type, Optional[" LOOKUP_MERGE "] $merge, Any $default",
     lookup_by_position},
    {"lookup", "Struct[{name => " LOOKUP_NAMES ", " LOOKUP_OPTIONS "}] $options, Callable[1, 1] &$default?",
     lookup_with_options},
    {"lookup", LOOKUP_NAMES " $name, Struct[{" LOOKUP_OPTIONS "}] $options, Callable[1, 1] &$default?",
     lookup_with_options},
    {"hiera", kClassicWithDefault, hiera_first, "The first value that Hiera finds. Deprecated."},
    {"hiera", kClassicWithBlock, hiera_first},
    {"hiera_array", kClassicWithDefault, hiera_array, "Every value that Hiera finds, without repeats. Deprecated."},
    {"hiera_array", kClassicWithBlock, hiera_array},
    {"hiera_hash", kClassicWithDefault, hiera_hash, "Every hash that Hiera finds, merged. Deprecated."},
    {"hiera_hash", kClassicWithBlock, hiera_hash},
    {"hiera_include", kClassicWithDefault, hiera_include, "Includes the classes that Hiera lists. Deprecated."},
    {"hiera_include", kClassicWithBlock, hiera_include},
    {"extlookup", "String $key, Any $default?, Optional[String] $first_file?", extlookup,
     "A value from CSV files, as in Puppet 3."},
    {"yaml_data", kDataHashBackend, builtin_backend, "The Hiera backend for YAML files."},
    {"json_data", kDataHashBackend, builtin_backend, "The Hiera backend for JSON files."},
    {"hocon_data", kDataHashBackend, builtin_backend, "The Hiera backend for HOCON files."},
    {"extlookup_data", kDataHashBackend, builtin_backend, "The Hiera backend for the CSV files of extlookup."},
    {"eyaml_lookup_key", "String[1] $key, Hash[String[1], Any] $options, Puppet::LookupContext $context",
     builtin_backend, "The Hiera backend for YAML files with encrypted values."},
};

#undef LOOKUP_NAMES
#undef LOOKUP_MERGE
#undef LOOKUP_OPTIONS

}  // namespace

std::span<const Builtin> lookup_builtins() { return kLookupBuiltins; }

}  // namespace bunraku
