// Choosing among the ways to make a value, for `new` and for Init.

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/conversion.h"
#include "value/conversion/constructors.h"
#include "value/display.h"
#include "value/object.h"
#include "value/types/shape.h"

namespace bunraku::types {
namespace {

const Constructors& constructors_for(Sort sort) {
  static auto& made = *new std::array<std::optional<Constructors>, static_cast<size_t>(Sort::Alias) + 1>();
  std::optional<Constructors>& known = made[static_cast<size_t>(sort)];
  for (const auto table : {scalar_constructors, collection_constructors, rich_constructors}) {
    if (!known || known->empty()) known = table(sort);
  }
  return *known;
}

Error cannot_create(const Type& type) {
  return Error("new-unsupported", "there is no way to create a value of type {}", type.to_source());
}

/// The Tuples that `new` takes for `type`.
std::vector<TypeRef> signatures_of(const Type& type) {
  if (const ObjectType* object = as_object_type(type))
    return {&object->named_signature(), &object->positional_signature()};
  const Constructors& ways = constructors_for(type.resolved().sort());
  if (ways.empty()) throw cannot_create(type);
  return vector_of<TypeRef>(ways, &Constructor::signature);
}

/// What an `Init[T]` takes as the one argument for `T.new`, and what it takes as an array of arguments.
struct InitChoices {
  std::vector<TypeRef> whole;
  std::vector<TypeRef> spread;
};

InitChoices init_choices(const Type& init) {
  const Array& extra = init.parts().values;
  InitChoices choices{.whole = {init.inner()}};
  for (const TypeRef& tuple : signatures_of(*init.inner())) {
    const Size count = size_of(*tuple);
    bool suits = count.holds(extra.size() + 1);
    for (size_t i = 0; suits && i < extra.size(); ++i) suits = tuple_element(*tuple, i + 1).instance(extra[i]);
    if (suits) choices.whole.emplace_back(tuple->inner());
    if (extra.empty() && count != Size{1, 1}) choices.spread.push_back(tuple);
  }
  if (!extra.empty() && choices.whole.size() == 1) {
    throw Error("init-arguments", "{} has arguments that {}.new does not take", init.to_source(), init.inner()->name());
  }
  return choices;
}

Value initialize(const Type& init, std::span<const Value> arguments, TypeResolver* resolver) {
  if (init.inner() == nullptr) throw cannot_create(init);
  if (arguments.size() != 1)
    throw Error("new-arguments", "{}.new takes one argument, not {}", init.to_source(), arguments.size());
  const Value& given = arguments[0];
  const InitChoices choices = init_choices(init);
  const auto any_accepts = [&](const std::vector<TypeRef>& types) {
    return std::ranges::any_of(types, [&](const TypeRef& type) { return type->instance(given); });
  };
  Array all = init.parts().values;
  const bool spreads = given.is_array() && all.empty() && !init.inner()->instance(given) &&
                       (any_accepts(choices.spread) || !any_accepts(choices.whole));
  if (spreads) return new_instance(*init.inner(), given.as_array(), resolver);
  all.insert(all.begin(), given);
  return new_instance(*init.inner(), all, resolver);
}

Error unsuitable_arguments(const Type& type, std::span<const Value> arguments) {
  const Constructors& ways = constructors_for(type.sort());
  const auto takes_first = [&](const Constructor& way) {
    const Type* first = way.signature->inner();
    return first != nullptr && (first->instance(arguments[0]) || (arguments[0].is_hash() && first->is(Sort::Struct)));
  };
  if (arguments.empty()) return Error("new-arguments", "{}.new needs an argument", type.name());
  const Constructor* closest = find_where(ways, takes_first);
  if (closest == nullptr) {
    const std::string given =
        arguments[0].is_string() ? "the string " + quote_string(arguments[0].as_string()) : a_type_label(arguments[0]);
    return Error("new-arguments", "{} cannot be converted to {}", given, type.name());
  }
  const Type& tuple = *closest->signature;
  for (size_t i = 0; size_of(tuple).holds(arguments.size()) && i < arguments.size(); ++i) {
    if (tuple_element(tuple, i).instance(arguments[i])) continue;
    return Error("new-arguments", "{}.new: argument {} {}", type.name(), i + 1,
                 describe_mismatch(tuple_element(tuple, i), arguments[i]));
  }
  return Error("new-arguments", "{}.new cannot take {} arguments of these types", type.name(), arguments.size());
}

Value construct(const Type& wanted, std::span<const Value> arguments, TypeResolver* resolver) {
  check_stack();
  const Type& type = wanted.resolved();
  if (type.is(Sort::Object)) return static_cast<const ObjectType&>(type).instantiate(arguments);
  if (type.is(Sort::Init)) return initialize(type, arguments, resolver);
  if ((type.is(Sort::Optional) || type.is(Sort::NotUndef)) && type.inner() != nullptr)
    return construct(*type.inner(), arguments, resolver);
  if (type.is(Sort::NotUndef) && arguments.size() == 1) return arguments[0];

  const Constructors& ways = constructors_for(type.sort());
  if (ways.empty()) throw cannot_create(wanted);
  for (const Constructor& way : ways) {
    if (fits_tuple(*way.signature, arguments)) return way.make({arguments, resolver});
  }
  throw unsuitable_arguments(type, arguments);
}

}  // namespace

TypeRef signature(std::vector<TypeRef> parameters, size_t optional) {
  const auto count = static_cast<int64_t>(parameters.size());
  return sized(Sort::Tuple, std::move(parameters), Size{count - static_cast<int64_t>(optional), count});
}

Constructors with_both_forms(Constructors ways, const std::vector<Field>& fields, Value (*make)(const Construction&)) {
  const size_t optional = std::ranges::count(fields, false, &Field::required);
  ways.push_back({signature(vector_of<TypeRef>(fields, &Field::type), optional), make});
  ways.push_back({signature({record(fields)}), make});
  return ways;
}

TypeRef initializers_of(const Type& init) {
  if (init.inner() == nullptr) return rich_data();
  InitChoices choices = init_choices(init);
  choices.whole.insert(choices.whole.end(), choices.spread.begin(), choices.spread.end());
  return make(Sort::Variant, {.types = std::move(choices.whole)});
}

}  // namespace bunraku::types

namespace bunraku {

Value new_instance(const Type& type, std::span<const Value> arguments, TypeResolver* resolver) {
  if (arguments.size() == 1 && !type.is(Sort::Init) && type.instance(arguments[0])) return arguments[0];
  Value made = types::construct(type, arguments, resolver);
  if (!type.instance(made)) assert_instance(type, made, "the result of " + type.to_source() + ".new");
  return made;
}

}  // namespace bunraku
