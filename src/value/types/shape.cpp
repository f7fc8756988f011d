#include "value/types/shape.h"

#include <algorithm>

#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/compare.h"
#include "value/display.h"
#include "value/regexp.h"
#include "value/time.h"

namespace bunraku::types {
namespace {

Value bound_value(std::optional<int64_t> bound) { return bound ? Value::integer(*bound) : Value(); }

}  // namespace

Size size_of(const Type& type) {
  if (const auto declared = declared_size(type)) return *declared;
  const Type::Parts& parts = type.parts();
  if (type.is(Sort::Tuple) && !parts.types.empty()) return Size::exactly(parts.types.size());
  if (!(type.is(Sort::String) || type.is(Sort::Enum)) || parts.values.empty()) return {};

  Size size{kUnbounded, 0};
  for (const Value& text : parts.values) {
    const auto length = static_cast<int64_t>(utf8::count(text.as_string()));
    size = {std::min(size.least, length), std::max(size.most, length)};
  }
  return size;
}

TypeRef make(Sort sort, Type::Parts parts) { return make_ref<Type>(sort, std::move(parts)); }

TypeRef with_inner(const Type& type, std::vector<TypeRef> inner) {
  Type::Parts parts = type.parts();
  parts.types = std::move(inner);
  return make(type.sort(), std::move(parts));
}

TypeRef sized(Sort sort, std::vector<TypeRef> inner, std::optional<Size> size) {
  if (!size) return make(sort, {.types = std::move(inner)});
  // What is always empty suits any type of element.
  if (*size == Size{0, 0} && sort != Sort::Tuple) std::fill(inner.begin(), inner.end(), plain(Sort::Unit));
  return make(sort, {.low = Value::integer(std::max<int64_t>(size->least, 0)),
                     .high = size->most == kUnbounded ? Value() : Value::integer(std::max<int64_t>(size->most, 0)),
                     .types = std::move(inner),
                     .sized = true});
}

TypeRef range(Sort sort, Value low, Value high) {
  if (!low.is_undef() && !high.is_undef() && compare_bounds(low, high) > 0) {
    throw Error("type-range-reversed", "the range of {}[{}, {}] starts above its end", sort_name(sort), display(low),
                display(high));
  }
  return make(sort, {.low = std::move(low), .high = std::move(high)});
}

TypeRef integer(std::optional<int64_t> low, std::optional<int64_t> high) {
  return range(Sort::Integer, bound_value(low), bound_value(high));
}

TypeRef enumeration(Array strings, bool ignore_case) {
  std::ranges::sort(strings, [](const Value& a, const Value& b) { return a.as_string() < b.as_string(); });
  strings.erase(std::unique(strings.begin(), strings.end()), strings.end());
  return make(Sort::Enum, {.values = std::move(strings), .ignore_case = ignore_case});
}

TypeRef pattern(std::string_view source) { return make(Sort::Pattern, {.values = {Value::make<Regexp>(source)}}); }

TypeRef non_empty_string() { return sized(Sort::String, {}, Size{1}); }

TypeRef uri(Hash constraints) {
  return constraints.empty() ? plain(Sort::Uri) : make(Sort::Uri, {.values = {Value::hash(std::move(constraints))}});
}

TypeRef exact_string(Value text) { return make(Sort::String, {.values = {std::move(text)}}); }

TypeRef unresolved(std::string_view text) { return make(Sort::Reference, {.values = {Value::string(text)}}); }

TypeRef array_of(TypeRef element) { return make(Sort::Array, {.types = {std::move(element)}}); }

TypeRef hash_of(TypeRef key, TypeRef value) { return make(Sort::Hash, {.types = {std::move(key), std::move(value)}}); }

TypeRef wrap(Sort sort, TypeRef inner) {
  if (!inner || (sort == Sort::NotUndef && inner->is(Sort::Any))) return plain(sort);
  // A range or an exact string would tell something of the secret.
  if (sort == Sort::Sensitive) inner = generalize(*inner);
  return make(sort, {.types = {std::move(inner)}});
}

TypeRef variant(std::vector<TypeRef> choices) {
  Hash distinct;
  for (const TypeRef& choice : choices) {
    if (!choice->is(Sort::Variant)) {
      distinct.set(choice, {});
      continue;
    }
    for (const TypeRef& nested : choice->parts().types) distinct.set(nested, {});
  }
  choices.clear();
  for (const Hash::Entry& entry : distinct) choices.push_back(type_in(entry.key));
  return choices.size() == 1 ? choices[0] : make(Sort::Variant, {.types = std::move(choices)});
}

TypeRef variant_of_values(const Array& values) {
  return values.empty() ? plain(Sort::Unit) : variant(vector_of<TypeRef>(values, infer_detailed));
}

TypeRef pair_of(TypeRef key, TypeRef value) {
  return sized(Sort::Tuple, {std::move(key), std::move(value)}, Size{2, 2});
}

TypeRef uri_record(TypeRef port, const TypeRef& other) {
  std::vector<Field> fields{{"port", std::move(port), false}};
  for (const std::string_view name : {"scheme", "userinfo", "host", "path", "query", "fragment", "opaque"}) {
    fields.push_back({name, other, false});
  }
  return record(fields);
}

TypeRef record(const std::vector<Field>& fields) {
  Type::Parts parts;
  for (const Field& field : fields) {
    parts.values.push_back(Value::string(field.name));
    const TypeRef key = exact_string(parts.values.back());
    parts.types.push_back(field.required ? key : wrap(Sort::Optional, key));
    parts.types.push_back(field.type);
  }
  return make(Sort::Struct, std::move(parts));
}

TypeRef callable(std::vector<TypeRef> parameters, size_t least, std::optional<size_t> most, TypeRef result) {
  for (TypeRef& parameter : parameters) {
    if (!parameter) parameter = plain(Sort::Any);
  }
  const Size size{static_cast<int64_t>(least), most ? static_cast<int64_t>(*most) : kUnbounded};
  return make(Sort::Callable, {.types = {sized(Sort::Tuple, std::move(parameters), size), {}, std::move(result)}});
}

TypeRef resource(std::string_view type_name, Value title) {
  return make(Sort::Resource,
              {.low = Value::string(capitalize_segments(without_prefix(type_name, "::"))), .high = std::move(title)});
}

TypeRef class_reference(std::string_view name) { return make(Sort::Class, {.high = Value::string(name)}); }

int compare_bounds(const Value& a, const Value& b) {
  if (a.is_integer()) return order_of(a.as_integer(), b.as_integer());
  if (a.is_float()) return order_of(a.as_number(), b.as_number());
  return order_of(to_nanoseconds(a), to_nanoseconds(b));
}

bool range_covers(const Type& outer, const Value& low, const Value& high) {
  const Type::Parts& parts = outer.parts();
  return (parts.low.is_undef() || (!low.is_undef() && compare_bounds(parts.low, low) <= 0)) &&
         (parts.high.is_undef() || (!high.is_undef() && compare_bounds(parts.high, high) >= 0));
}

bool accepts_undef(const Type& type) { return type.assignable(*plain(Sort::Undef)); }

bool is_callable(const Type& type) {
  const Type& real = type.resolved();
  const std::vector<TypeRef>& inner = real.parts().types;
  if (!real.is(Sort::Optional) && !real.is(Sort::Variant)) return real.is(Sort::Callable);
  const auto leads_to_callable = [](const TypeRef& choice) {
    return choice->resolved().is(Sort::Callable) || (!choice->is(Sort::Alias) && is_callable(*choice));
  };
  return !inner.empty() && std::ranges::all_of(inner, leads_to_callable);
}

bool matches_option(const Value& value, const Value& option) {
  if (const auto* type = option.get_if<Type>()) return type->instance(value);
  if (const auto* regexp = option.get_if<Regexp>())
    return value.is_string() && regexp->regex().matches(value.as_string());
  return option.is_default() || puppet_equals(value, option);
}

}  // namespace bunraku::types
