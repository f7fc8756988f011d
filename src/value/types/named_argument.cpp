#include "value/types/named_argument.h"

#include <algorithm>

#include "support/stack_guard.h"
#include "value/types/shape.h"

namespace bunraku::types {
namespace {

bool escapes_description(const Type& type, const Value& value, const Trail* trail = nullptr);

bool member_escapes(const Type& type, const Value& member) {
  return type.assignable(*infer_detailed(member)) || escapes_description(type, member);
}

bool items_escape(const Type& type, const Array& items) {
  if (!size_of(type).holds(items.size())) return false;
  for (size_t i = 0; type.inner() != nullptr && i < items.size(); ++i) {
    const Type& element = tuple_element(type, i);
    if (!(type.is(Sort::Tuple) ? escapes_description(element, items[i]) : member_escapes(element, items[i])))
      return false;
  }
  return true;
}

bool entries_escape(const Type& type, const Hash& entries) {
  return size_of(type).holds(entries.size()) && std::ranges::all_of(entries, [&](const Hash::Entry& entry) {
           return member_escapes(*type.inner(0), entry.key) && member_escapes(*type.inner(1), entry.value);
         });
}

bool fields_escape(const Type& type, const Hash& entries) {
  size_t found = 0;
  for (size_t i = 0; i < member_count(type); ++i) {
    const StructMember member = member_at(type, i);
    const Value* value = entries.find(member.name);
    if (value == nullptr ? !member.optional() : !member_escapes(member.type, *value)) return false;
    if (value != nullptr) ++found;
  }
  return found == entries.size();
}

/// Puppet looks into a hash only if its type is a Struct, for which every key must be a name.
bool has_names_for_keys(const Value& value) {
  return value.is_hash() && std::ranges::all_of(value.as_hash(), [](const Hash::Entry& entry) {
           return entry.key.is_string() && !entry.key.as_string().empty();
         });
}

/// Whether Puppet, which compares `type` with the value's type part by part, has nothing to say against the value.
bool escapes_description(const Type& written, const Value& value, const Trail* trail) {
  check_stack();
  const Trail step{&written, nullptr, trail};
  if (step.repeats()) return false;
  if (written.is(Sort::Alias)) return escapes_description(written.resolved(), value, &step);
  const TypeRef normal = normalize(written);
  const Type& type = *normal;
  const auto escapes = [&](const TypeRef& choice) { return escapes_description(*choice, value, &step); };
  const std::vector<TypeRef>& inner = type.parts().types;
  switch (type.sort()) {
    case Sort::Alias: return escapes(normal);
    case Sort::Optional:
      if (value.is_undef() || inner.empty()) return true;
      // With Undef as its only choice, a bare Variant is no longer without one.
      return !(inner[0]->is(Sort::Variant) && inner[0]->inner() == nullptr) && escapes(inner[0]);
    case Sort::Variant: return inner.empty() || std::ranges::any_of(inner, escapes);
    case Sort::Array:
    case Sort::Tuple: return value.is_array() && items_escape(type, value.as_array());
    case Sort::Hash: return has_names_for_keys(value) && entries_escape(type, value.as_hash());
    case Sort::Struct: return has_names_for_keys(value) && fields_escape(type, value.as_hash());
    case Sort::Callable:
    case Sort::Enum:
    case Sort::Pattern: return false;
    default: return type.assignable(*infer_detailed(value));
  }
}

}  // namespace
}  // namespace bunraku::types

namespace bunraku {

bool takes_named_argument(const Type& declared, const Value& value) {
  return declared.instance(value) || types::escapes_description(declared, value);
}

}  // namespace bunraku
