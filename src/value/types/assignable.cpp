// Whether one type accepts every instance of another. The rules are Puppet's, also where they are not sound: code
// compares types with `<=` and acts on the answer.

#include <algorithm>

#include "support/stack_guard.h"
#include "value/object.h"
#include "value/semver.h"
#include "value/types/shape.h"

namespace bunraku::types {
namespace {

bool is_string_sort(const Type& type) { return type.is(Sort::String) || type.is(Sort::Enum) || type.is(Sort::Pattern); }

bool is_numeric_sort(const Type& type) {
  return type.is(Sort::Numeric) || type.is(Sort::Integer) || type.is(Sort::Float);
}

bool is_scalar_data_sort(const Type& type) {
  return is_string_sort(type) || is_numeric_sort(type) || type.is(Sort::Boolean) || type.is(Sort::ScalarData);
}

bool is_scalar_sort(const Type& type) {
  return is_scalar_data_sort(type) || type.is(Sort::Scalar) || type.is(Sort::Regexp) || type.is(Sort::Timespan) ||
         type.is(Sort::Timestamp) || type.is(Sort::SemVer) || type.is(Sort::SemVerRange);
}

/// Whether `from` lists its strings, and `to` accepts them all.
bool accepts_listed_strings(const Type& to, const Type& from) {
  const Array& strings = from.parts().values;
  return (from.is(Sort::String) || from.is(Sort::Enum)) && !strings.empty() &&
         std::ranges::all_of(strings, [&](const Value& text) { return to.instance(text); });
}

bool string_accepts(const Type& to, const Type& from) {
  if (!is_string_sort(from)) return false;
  if (only_value(to) == nullptr) return size_of(to).covers(size_of(from));
  // Puppet does not look at which string an Enum of one holds.
  if (from.is(Sort::Enum)) return from.parts().values.size() == 1 && !from.parts().ignore_case;
  return to.equals(from);
}

bool string_set_accepts(const Type& to, const Type& from) {
  if (only_value(to) == nullptr) return is_string_sort(from);
  if (to.is(Sort::Enum) && from.parts().ignore_case && !to.parts().ignore_case) return false;
  return to.equals(from) || accepts_listed_strings(to, from);
}

bool versions_accept(const Type& to, const Type& from) {
  const Array& outer = to.parts().values;
  const Array& inner = from.parts().values;
  const auto is_covered = [&](const Value& range) {
    return std::ranges::any_of(
        outer, [&](const Value& wide) { return wide.as<SemVerRange>().covers(range.as<SemVerRange>()); });
  };
  return outer.empty() || (!inner.empty() && std::ranges::all_of(inner, is_covered));
}

bool option_accepts(const Value& option, const Value& narrower) {
  return matches_option(narrower, option) ||
         (option.is(Kind::Type) && narrower.is(Kind::Type) && option.as<Type>().assignable(narrower.as<Type>()));
}

bool uri_accepts(const Type& to, const Type& from) {
  if (only_value(to) == nullptr || only_value(from) == nullptr) return only_value(to) == nullptr;
  const Hash& constraints = only_value(to)->as_hash();
  return std::ranges::all_of(constraints, [&](const Hash::Entry& constraint) {
    const Value* given = only_value(from)->as_hash().find(constraint.key);
    return given != nullptr && option_accepts(constraint.value, *given);
  });
}

bool object_accepts(const ObjectType& to, const ObjectType& from) {
  const ObjectType* ancestor = &from.base();
  if (&to == plain(Sort::Object).get()) return true;
  while (ancestor != nullptr && !to.base().equals(ancestor->base())) ancestor = ancestor->parent();
  if (ancestor == nullptr) return false;

  const Array& wanted = to.parts().values;
  const Array& given = from.parts().values;
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i].is_default()) continue;
    if (i >= given.size() || given[i].is_default() || !option_accepts(wanted[i], given[i])) return false;
  }
  return true;
}

bool resource_accepts(const Type& to, const Type& from) {
  if (to.is(Sort::Resource) && to.resource_type().empty()) return true;
  return to.resource_type() == from.resource_type() && (to.title().is_undef() || to.title() == from.title());
}

bool runtime_accepts(const Type& to, const Type& from) {
  const Array& wanted = to.parts().values;
  const Array& given = from.parts().values;
  return wanted.size() <= given.size() && std::equal(wanted.begin(), wanted.end(), given.begin());
}

/// The size of a collection type as Collection, Array and Hash see it: a Tuple or Struct has all of its members.
std::optional<Size> collection_size(const Type& type) {
  switch (type.sort()) {
    case Sort::Collection:
    case Sort::Array:
    case Sort::Hash: return size_of(type);
    case Sort::Tuple: return declared_size(type).value_or(Size::exactly(type.parts().types.size()));
    case Sort::Struct: return Size::exactly(member_count(type));
    default: return std::nullopt;
  }
}

bool size_accepts(const Type& to, const Type& from) {
  const std::optional<Size> size = collection_size(from);
  return size && size_of(to).covers(*size);
}

TypeRef struct_pair(const Type& type) {
  if (member_count(type) == 0) return pair_of(plain(Sort::Unit), plain(Sort::Unit));
  std::vector<TypeRef> keys;
  std::vector<TypeRef> values;
  for (size_t i = 0; i < member_count(type); ++i) {
    keys.emplace_back(&member_at(type, i).key);
    values.emplace_back(&member_at(type, i).type);
  }
  return pair_of(variant(std::move(keys)), variant(std::move(values)));
}

/// What iterating over an instance yields: null if that is not known, and nothing if it cannot be iterated.
std::optional<TypeRef> iterated_type(const Type& type) {
  const Type* inner = type.inner();
  switch (type.sort()) {
    case Sort::Integer: return plain(Sort::Integer);
    case Sort::String:
    case Sort::Enum: return sized(Sort::String, {}, Size{1, 1});
    case Sort::Collection: return TypeRef();
    case Sort::Array:
    case Sort::Iterable:
    case Sort::Iterator: return TypeRef(inner);
    case Sort::Tuple: return variant(type.parts().types);
    case Sort::Struct: return struct_pair(type);
    case Sort::Hash:
      return type.equals(*plain(Sort::Hash)) ? struct_pair(*plain(Sort::Struct)) : pair_of(inner, type.inner(1));
    case Sort::Type: {
      if (inner == nullptr) return std::nullopt;
      const bool bounded =
          inner->is(Sort::Integer) && !inner->parts().low.is_undef() && !inner->parts().high.is_undef();
      return bounded || inner->is(Sort::Enum) ? std::optional(TypeRef(inner)) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

class Comparison {
 public:
  explicit Comparison(const Trail* trail = nullptr) : trail_(trail) {}

  bool accepts(const Type& to, const Type& from) const {
    if (to.is(Sort::Any) || to.is(Sort::Unit) || from.is(Sort::Unit)) return true;
    check_stack();
    if (to.is(Sort::Alias) || from.is(Sort::Alias)) {
      // A question that comes up again while it is being answered has met nothing that contradicts it.
      const Trail step{&to, &from, trail_};
      if (&to == &from || step.repeats()) return true;
      return Comparison(&step).accepts(to.resolved(), from.resolved());
    }
    const Type* wrapped = from.inner();
    switch (from.sort()) {
      case Sort::Variant: return accepts_choices(to, from);
      case Sort::Optional: return accepts(to, *plain(Sort::Undef)) && (wrapped == nullptr || accepts(to, *wrapped));
      case Sort::NotUndef:
        return wrapped != nullptr && !accepts_undef(*wrapped) ? accepts(to, *wrapped) : accepts_single(to, from);
      default: return accepts_single(to, from);
    }
  }

 private:
  bool accepts_all(const Type& to, const std::vector<TypeRef>& types) const {
    return std::ranges::all_of(types, [&](const TypeRef& type) { return accepts(to, *type); });
  }

  bool accepts_choices(const Type& to, const Type& from) const {
    if (to.is(Sort::Variant) && to.inner() == nullptr) return true;
    if (from.inner() == nullptr) return to.is(Sort::NotUndef) && accepts_single(to, from);
    return accepts_all(to, from.parts().types);
  }

  /// For types that may leave their parameter out, and then accept any.
  bool accepts_parameter(const Type* to, const Type* from) const {
    return to == nullptr || (from != nullptr && accepts(*to, *from));
  }

  bool hash_accepts(const Type& to, const Type& from) const {
    if (!size_accepts(to, from)) return false;
    if (from.is(Sort::Hash)) return accepts(*to.inner(0), *from.inner(0)) && accepts(*to.inner(1), *from.inner(1));
    if (!from.is(Sort::Struct)) return false;
    for (size_t i = 0; i < member_count(from); ++i) {
      const StructMember member = member_at(from, i);
      if (!to.inner(0)->instance(member.name) || !accepts(*to.inner(1), member.type)) return false;
    }
    return true;
  }

  bool tuple_accepts(const Type& to, const Type& from) const {
    if (!(from.is(Sort::Tuple) || from.is(Sort::Array)) || !size_of(to).covers(size_of(from))) return false;
    if (to.inner() == nullptr) return true;
    if (from.inner() == nullptr) return size_of(to).least == 0;
    const size_t count = from.is(Sort::Tuple)
                             ? from.parts().types.size()
                             : std::min(to.parts().types.size(), static_cast<size_t>(size_of(from).most));
    for (size_t i = 0; i < count; ++i) {
      if (!accepts(tuple_element(to, i), tuple_element(from, i))) return false;
    }
    return true;
  }

  bool struct_accepts_struct(const Type& to, const Type& from) const {
    const Array& names = from.parts().values;
    size_t found = 0;
    for (size_t i = 0; i < member_count(to); ++i) {
      const StructMember wanted = member_at(to, i);
      const auto position = std::find(names.begin(), names.end(), wanted.name);
      if (position == names.end()) {
        if (!wanted.optional()) return false;
        continue;
      }
      const StructMember given = member_at(from, static_cast<size_t>(position - names.begin()));
      if ((given.optional() && !wanted.optional()) || !accepts(wanted.type, given.type)) return false;
      ++found;
    }
    return found == names.size();
  }

  bool struct_accepts_hash(const Type& to, const Type& from) const {
    Size size{0, static_cast<int64_t>(member_count(to))};
    for (size_t i = 0; i < member_count(to); ++i) {
      const StructMember member = member_at(to, i);
      if (member.optional()) continue;
      if (!accepts(member.type, *from.inner(1)) || !accepts(*plain(Sort::String), *from.inner(0))) return false;
      ++size.least;
    }
    return size.covers(size_of(from));
  }

  bool iterable_accepts(const Type& to, const Type& from) const {
    const std::optional<TypeRef> element = iterated_type(from);
    if (!element) return false;
    return to.inner() == nullptr || accepts(*to.inner(), *plain(Sort::Any)) ||
           accepts_parameter(to.inner(), element->get());
  }

  /// An Object type's attribute may be an Init of that type, which then adds no way to make one.
  bool init_accepts(const Type& to, const Type& from) const {
    const Trail step{&to, &from, trail_};
    return !step.repeats() && Comparison(&step).accepts(*initializers_of(to), from);
  }

  /// Parameters and blocks go the other way: what is offered must take all that it may be given.
  bool callable_accepts(const Type& to, const Type& from) const {
    const auto part = [](const Type& type, size_t index, Sort absent) -> const Type& {
      return type.inner(index) != nullptr ? *type.inner(index) : *plain(absent);
    };
    if (!accepts(part(to, 2, Sort::Any), part(from, 2, Sort::Any))) return false;
    if (to.inner(0) == nullptr) return true;
    return from.inner(0) != nullptr && accepts(*from.inner(0), *to.inner(0)) &&
           accepts(part(from, 1, Sort::Undef), part(to, 1, Sort::Undef));
  }

  /// `from` is no alias, and cannot be split into choices.
  bool accepts_single(const Type& to, const Type& from) const {
    const bool alike = to.sort() == from.sort();
    const Type* inner = to.inner();
    const std::vector<TypeRef>& choices = to.parts().types;
    switch (to.sort()) {
      case Sort::Scalar: return is_scalar_sort(from);
      case Sort::ScalarData: return is_scalar_data_sort(from);
      case Sort::Numeric: return is_numeric_sort(from);
      case Sort::Integer:
      case Sort::Float:
      case Sort::Timespan:
      case Sort::Timestamp: return alike && range_covers(to, from.parts().low, from.parts().high);
      case Sort::Boolean:
      case Sort::Regexp: return alike && (only_value(to) == nullptr || to.equals(from));
      case Sort::String: return string_accepts(to, from);
      case Sort::Enum:
      case Sort::Pattern: return string_set_accepts(to, from);
      case Sort::SemVer: return alike && versions_accept(to, from);
      case Sort::Uri: return alike && uri_accepts(to, from);
      case Sort::Collection: return size_accepts(to, from);
      case Sort::Array:
        return (alike || from.is(Sort::Tuple)) && size_accepts(to, from) && accepts_all(*inner, from.parts().types);
      case Sort::Hash: return hash_accepts(to, from);
      case Sort::Tuple: return tuple_accepts(to, from);
      case Sort::Struct:
        return alike ? struct_accepts_struct(to, from) : from.is(Sort::Hash) && struct_accepts_hash(to, from);
      case Sort::Variant:
        return std::ranges::any_of(choices, [&](const TypeRef& choice) { return accepts(*choice, from); });
      case Sort::Optional: return from.is(Sort::Undef) || accepts_parameter(inner, &from);
      case Sort::NotUndef: return !accepts_undef(from) && accepts_parameter(inner, &from);
      case Sort::Type:
      case Sort::Sensitive:
      case Sort::Iterator: return alike && accepts_parameter(inner, from.inner());
      case Sort::Iterable: return iterable_accepts(to, from);
      case Sort::Init: return alike ? accepts_parameter(inner, from.inner()) : init_accepts(to, from);
      case Sort::Callable: return alike && callable_accepts(to, from);
      case Sort::CatalogEntry: return alike || from.is_resource_or_class();
      case Sort::Resource:
      case Sort::Class: return alike && resource_accepts(to, from);
      case Sort::Runtime: return alike && runtime_accepts(to, from);
      case Sort::Object:
        return alike && object_accepts(static_cast<const ObjectType&>(to), static_cast<const ObjectType&>(from));
      case Sort::TypeSet: return alike && (&to == plain(Sort::TypeSet).get() || to.equals(from));
      default: return to.equals(from);
    }
  }

  const Trail* trail_;
};

}  // namespace
}  // namespace bunraku::types

namespace bunraku {

bool Type::assignable(const Type& other) const { return types::Comparison().accepts(*this, other); }

bool accepts_block_arity(const Type& expected, size_t least, size_t most) {
  check_stack();
  const Type& type = expected.resolved();
  const std::vector<TypeRef>& choices = type.parts().types;
  if (type.is(Sort::Optional) || type.is(Sort::Variant)) {
    return std::ranges::any_of(choices,
                               [&](const TypeRef& choice) { return accepts_block_arity(*choice, least, most); });
  }
  if (!type.is(Sort::Callable)) return type.is(Sort::Any);
  const types::Size taken{static_cast<int64_t>(least),
                          most == SIZE_MAX ? types::kUnbounded : static_cast<int64_t>(most)};
  return type.inner() == nullptr || taken.covers(types::size_of(*type.inner()));
}

}  // namespace bunraku
