#include "value/type.h"

#include <algorithm>
#include <iterator>

#include "support/stack_guard.h"
#include "support/text.h"
#include "value/object.h"
#include "value/types/printer.h"
#include "value/types/shape.h"

namespace bunraku {
namespace {

/// In the order of Sort.
constexpr std::string_view kSortNames[] = {
    "Any",      "Unit",      "Undef",    "Default",       "Scalar",      "ScalarData", "Boolean",
    "Numeric",  "Integer",   "Float",    "Timespan",      "Timestamp",   "String",     "Enum",
    "Pattern",  "Regexp",    "Binary",   "SemVer",        "SemVerRange", "URI",        "Collection",
    "Array",    "Hash",      "Tuple",    "Struct",        "Variant",     "Optional",   "NotUndef",
    "Type",     "Sensitive", "Iterable", "Iterator",      "Init",        "Callable",   "CatalogEntry",
    "Resource", "Class",     "Runtime",  "TypeReference", "Object",      "TypeSet",    "TypeAlias"};
static_assert(std::size(kSortNames) == static_cast<size_t>(Sort::Alias) + 1);

bool same_type(const TypeRef& a, const TypeRef& b) { return a && b ? a->equals(*b) : !a && !b; }

bool same_object_type(const ObjectType& a, const ObjectType& b) {
  if (a.name() != b.name() || a.parts().values != b.parts().values) return false;
  return a.name() != "Object" || Value::hash(a.to_hash()) == Value::hash(b.to_hash());
}

}  // namespace

Type::Type(Sort sort, Parts parts) : sort_(sort), parts_(std::move(parts)) {}

Type::~Type() = default;

std::string_view types::sort_name(Sort sort) { return kSortNames[static_cast<size_t>(sort)]; }

std::string_view Type::name() const { return types::sort_name(sort_); }

std::string_view Type::resource_type() const {
  if (is(Sort::Class)) return "Class";
  return parts_.low.is_string() ? parts_.low.as_string() : "";
}

TypeRef Type::as_plain_reference() const {
  if (is_plain_reference()) return this;
  // To Puppet this is now a resource whose type is Class, so it matches Type[Resource] and not Type[Class].
  if (is(Sort::Class) && is_reference()) {
    const Value name = Value::string(capitalize_segments(title().as_string()));
    return types::make(Sort::Resource, {.low = Value::string("Class"), .high = name, .plain_reference = true});
  }
  return types::make(sort_, {.low = parts_.low, .high = parts_.high, .plain_reference = true});
}

bool Type::equals(const Rich& other) const {
  if (this == &other) return true;
  const auto& type = static_cast<const Type&>(other);
  if (sort_ != type.sort_) return false;
  check_stack();
  const Parts& mine = parts_;
  const Parts& theirs = type.parts_;
  switch (sort_) {
    case Sort::Alias:
    case Sort::TypeSet: return name() == type.name();
    case Sort::Object:
      return same_object_type(static_cast<const ObjectType&>(*this), static_cast<const ObjectType&>(type));
    case Sort::Variant: return std::ranges::is_permutation(mine.types, theirs.types, same_type);
    case Sort::Pattern: return std::ranges::is_permutation(mine.values, theirs.values);
    default:
      return mine.low == theirs.low && mine.high == theirs.high && mine.values == theirs.values &&
             mine.ignore_case == theirs.ignore_case && std::ranges::equal(mine.types, theirs.types, same_type);
  }
}

size_t Type::hash_code() const {
  check_stack();
  // A sum, because the order of a Variant's or a Pattern's parts does not count.
  size_t code = parts_.low.hash_code() * 31 + parts_.high.hash_code();
  for (const TypeRef& type : parts_.types) code += type ? type->hash_code() : 0;
  for (const Value& value : parts_.values) code += value.hash_code();
  if (is(Sort::Alias)) code += std::hash<std::string_view>()(name());
  return code * 1000003 + static_cast<size_t>(sort_);
}

std::string Type::to_string() const {
  if (is_plain_reference()) {
    std::string text(title().is_undef() ? "" : title().as_string());
    if (resource_type() == "Class") text = text.empty() || text == "main" ? "main" : capitalize_segments(text);
    return std::string(resource_type()) + "[" + text + "]";
  }
  const bool has_definition = is(Sort::Alias) || is(Sort::TypeSet) || (is(Sort::Object) && parts_.values.empty());
  return types::print(types::value_of(this), {.expand = has_definition});
}

std::string Type::to_source() const { return types::print(types::value_of(this), {}); }

}  // namespace bunraku
