#include "value/compare.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/semver.h"
#include "value/time.h"
#include "value/type.h"

namespace bunraku {
namespace {

/// A long double holds every Integer and every Float, so a mixed comparison is exact, as it is in Ruby.
long double exact_number(const Value& number) {
  return number.is_integer() ? static_cast<long double>(number.as_integer()) : number.as_number();
}

std::optional<int> compare_numbers(const Value& a, const Value& b) {
  if (a.is_integer() && b.is_integer()) return order_of(a.as_integer(), b.as_integer());
  if (std::isnan(a.as_number()) || std::isnan(b.as_number())) return std::nullopt;
  return order_of(exact_number(a), exact_number(b));
}

std::optional<int> compare_arrays(const Array& a, const Array& b) {
  check_stack();
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    const std::optional<int> order = ruby_compare(a[i], b[i]);
    if (order != 0) return order;
  }
  return order_of(a.size(), b.size());
}

bool same_elements(const Array& a, const Array& b, bool (*equal)(const Value&, const Value&)) {
  check_stack();
  return std::ranges::equal(a, b, equal);
}

bool types_relate(const Type& a, Relation relation, const Type& b) {
  switch (relation) {
    case Relation::Less: return b.assignable(a) && !a.assignable(b);
    case Relation::LessOrEqual: return b.assignable(a);
    case Relation::Greater: return a.assignable(b) && !b.assignable(a);
    case Relation::GreaterOrEqual: return a.assignable(b);
  }
  return false;
}

int compare_ignoring_case(std::string_view a, std::string_view b) {
  const auto [left, right] = std::ranges::mismatch(a, b, {}, to_lower, to_lower);
  if (left == a.end()) return right == b.end() ? 0 : -1;
  if (right == b.end()) return 1;
  return static_cast<unsigned char>(to_lower(*left)) < static_cast<unsigned char>(to_lower(*right)) ? -1 : 1;
}

bool loosely_equal(const Value& a, const Value& b) {
  if (a.is_string()) return b.is_string() && equals_ignoring_case(a.as_string(), b.as_string());
  if (a.is_array()) return b.is_array() && same_elements(a.as_array(), b.as_array(), loosely_equal);
  if (!a.is_hash()) return ruby_equals(a, b);
  check_stack();
  // As in Puppet, a key that the other side lacks counts as having the value undef.
  return b.is_hash() && a.as_hash().size() == b.as_hash().size() &&
         std::ranges::all_of(a.as_hash(), [&](const Hash::Entry& entry) {
           return loosely_equal(b.as_hash().get(entry.key), entry.value);
         });
}

}  // namespace

bool puppet_equals(const Value& a, const Value& b) {
  // Within a container, types must have the same structure.
  if (a.is(Kind::Type)) return b.is(Kind::Type) && a.as<Type>().equivalent(b.as<Type>());
  return loosely_equal(a, b);
}

std::optional<int> puppet_compare(const Value& a, const Value& b) {
  if (a.is_string() && b.is_string()) return compare_ignoring_case(a.as_string(), b.as_string());
  const bool ordered = a.is_number() || is_time(a) || a.is(Kind::SemVer) || a.is_default();
  return ordered ? ruby_compare(a, b) : std::nullopt;
}

bool puppet_orders(const Value& a, Relation relation, const Value& b) {
  if (a.is(Kind::Type)) return b.is(Kind::Type) && types_relate(a.as<Type>(), relation, b.as<Type>());
  const std::optional<int> order = puppet_compare(a, b);
  if (!order) {
    Error error("not-comparable", "cannot compare {} with {}", a_type_label(a), a_type_label(b));
    if ((a.is_string() && b.is_number()) || (a.is_number() && b.is_string())) {
      error.note("convert the string with Integer() or Float(), or compare versions with versioncmp()");
    }
    throw std::move(error);
  }
  switch (relation) {
    case Relation::Less: return *order < 0;
    case Relation::LessOrEqual: return *order <= 0;
    case Relation::Greater: return *order > 0;
    case Relation::GreaterOrEqual: return *order >= 0;
  }
  return false;
}

bool ruby_equals(const Value& a, const Value& b) {
  if (a.is_number() || is_time(a)) return ruby_compare(a, b) == 0;
  if (a.is_array()) return b.is_array() && same_elements(a.as_array(), b.as_array(), ruby_equals);
  if (!a.is_hash()) return a == b;
  check_stack();
  return b.is_hash() && a.as_hash().size() == b.as_hash().size() &&
         std::ranges::all_of(a.as_hash(), [&](const Hash::Entry& entry) {
           const Value* other = b.as_hash().find(entry.key);
           return other != nullptr && ruby_equals(entry.value, *other);
         });
}

std::optional<int> ruby_compare(const Value& a, const Value& b) {
  if (a.is_number() && b.is_number()) return compare_numbers(a, b);
  // To Ruby, Puppet's times are numbers.
  if (is_time(a) || is_time(b)) return compare_times(a, b);
  if (a.kind() != b.kind()) return std::nullopt;
  if (a.is_string()) return order_of(a.as_string().compare(b.as_string()), 0);
  if (a.is_array()) return compare_arrays(a.as_array(), b.as_array());
  if (a.is(Kind::SemVer)) return a.as<SemVer>().compare(b.as<SemVer>());
  return ruby_equals(a, b) ? std::optional(0) : std::nullopt;
}

}  // namespace bunraku
