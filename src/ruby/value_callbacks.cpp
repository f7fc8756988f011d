#include "compiler/compiler.h"
#include "ruby/callbacks.h"
#include "ruby/session.h"
#include "support/input_log.h"
#include "syntax/type_expression.h"
#include "value/conversion.h"
#include "value/display.h"
#include "value/iteration.h"
#include "value/object.h"
#include "value/rich_data.h"
#include "value/semver.h"
#include "value/time.h"
#include "value/types/mismatch_in_puppet.h"

namespace bunraku::ruby {
namespace {

/// The environment's types while a catalog compiles, and otherwise only the built-in ones.
class VisibleTypes final : public TypeResolver {
 public:
  TypeRef find_type(std::string_view name) override {
    const InputLog::ForRuby for_ruby(true);
    return resolver().find_type(name);
  }

  TypeRef parse(std::string_view text) override { return parse_type(text, this); }

 private:
  TypeResolver& resolver() {
    if (Session::active() == nullptr) return builtin_;
    return Session::active()->compiler().loader();
  }

  BuiltinTypes builtin_;
};

TypeResolver* visible_types() {
  static VisibleTypes types;
  return &types;
}

Value infer_type(CallbackArguments given) {
  if (given[1] == "detailed") return infer_detailed(given[0]);
  return infer_reduced(given[0]);
}

Value list_type_parts(CallbackArguments given) {
  const Type::Parts& parts = given.type(0).parts();
  Array inner;
  for (const TypeRef& type : parts.types) inner.push_back(type ? Value(type) : Value());
  return Value::array({parts.low, parts.high, Value::array(std::move(inner)), Value::array(parts.values).fresh_copy()});
}

Value list_stored_attributes(CallbackArguments given) {
  const Type& type = given.type(0).resolved();
  Array names;
  if (type.is(Sort::Object)) {
    for (const auto* member : static_cast<const ObjectType&>(type).stored())
      names.push_back(Value::string(member->name));
  }
  return Value::array(std::move(names));
}

const bunraku::Object& object_in(CallbackArguments given) {
  return given.expect(0, Kind::Object, "an object").as<bunraku::Object>();
}

Value call_object_member(CallbackArguments given) {
  const auto block = block_from_ruby(given[3]);
  const auto forward = [&](std::span<const Value> arguments) { return block->call(arguments); };
  const MethodBlock method_block(forward);
  return call_member(given[0], given.string(1), given.array(2), block ? &method_block : nullptr).value_or(Value());
}

Value format_time(CallbackArguments given) {
  if (const auto* span = given[0].get_if<Timespan>()) return Value::string(span->format(given.string(1)));
  const auto& stamp = given.expect(0, Kind::Timestamp, "a time").as<Timestamp>();
  return Value::string(stamp.format(given.string(1), given[2].is_undef() ? "" : given.string(2)));
}

const SemVerRange& range_in(CallbackArguments given) {
  return given.expect(0, Kind::SemVerRange, "a range").as<SemVerRange>();
}

Value compare_semantic_versions(CallbackArguments given) {
  const auto version = [&](size_t position) { return given.expect(position, Kind::SemVer, "a version").as<SemVer>(); };
  const int order = version(0).compare(version(1));
  return Value::integer(order < 0 ? -1 : static_cast<int>(order > 0));
}

constexpr NamedCallback kValueCallbacks[] = {
    {"text", [](CallbackArguments given) { return Value::string(ruby_to_s(given[0])); }},
    {"format_value", [](CallbackArguments given) { return Value::string(format_value(given[0], given[1])); }},
    {"same?", [](CallbackArguments given) { return Value::boolean(given[0] == given[1]); }},
    {"to_rich_data", [](CallbackArguments given) { return to_rich_data(given[0], given.string(1)).fresh_copy(); }},
    {"to_stringified_data",
     [](CallbackArguments given) { return to_stringified_data(given[0], given.string(1)).fresh_copy(); }},
    {"from_rich_data", [](CallbackArguments given) { return from_rich_data(given[0], visible_types()); }},

    {"parse_type", [](CallbackArguments given) -> Value { return visible_types()->parse(given.string(0)); }},
    {"parameterize", [](CallbackArguments given) { return parameterize(given.type(0), given.array(1)); }},
    {"type_name", [](CallbackArguments given) { return Value::string(given.type(0).name()); }},
    {"type_parts", list_type_parts},
    {"resolve_type", [](CallbackArguments given) -> Value { return TypeRef(&given.type(0).resolved()); }},
    {"instance?", [](CallbackArguments given) { return Value::boolean(given.type(0).instance(given[1])); }},
    {"assignable?", [](CallbackArguments given) { return Value::boolean(given.type(0).assignable(given.type(1))); }},
    {"infer", infer_type},
    {"generalize", [](CallbackArguments given) -> Value { return generalize(given.type(0)); }},
    {"common_type", [](CallbackArguments given) -> Value { return common_type(given.type(0), given.type(1)); }},
    {"describe_mismatch",
     [](CallbackArguments given) { return Value::string(describe_mismatch(given.type(0), given[1])); }},
    {"mismatch_in_puppet",
     [](CallbackArguments given) {
       if (!uses_puppet_wording()) return Value();
       return Value::string(types::failed_assertion(given.string(0), given.type(1), given[2]).message);
     }},
    {"new_instance",
     [](CallbackArguments given) { return new_instance(given.type(0), given.array(1), visible_types()); }},

    {"stored_attributes", list_stored_attributes},
    {"object_type", [](CallbackArguments given) -> Value { return TypeRef(&object_in(given).type()); }},
    {"object_hash", [](CallbackArguments given) { return Value::hash(object_in(given).to_hash()); }},
    {"member?",
     [](CallbackArguments given) {
       return Value::boolean(object_in(given).type().member(given.string(1)) != nullptr);
     }},
    {"call_member", call_object_member},

    {"iterable?", [](CallbackArguments given) { return Value::boolean(is_iterable(given[0])); }},
    {"iterates_pairs?", [](CallbackArguments given) { return Value::boolean(iterates_pairs(given[0])); }},
    {"elements", [](CallbackArguments given) { return Value::array(elements_of(given[0])); }},

    {"format_time", format_time},
    {"semver?",
     [](CallbackArguments given) { return Value::boolean(SemanticVersion::parse(given.string(0)).has_value()); }},
    {"compare_semver", compare_semantic_versions},
    {"parse_range", [](CallbackArguments given) { return SemVerRange::parse(given.string(0)); }},
    {"range_includes?", [](CallbackArguments given) { return Value::boolean(range_in(given).matches(given[1])); }},
    {"normalized_range", [](CallbackArguments given) { return Value::string(range_in(given).normalized()); }},
};

}  // namespace

void define_value_callbacks() { define_callbacks(kValueCallbacks); }

}  // namespace bunraku::ruby
