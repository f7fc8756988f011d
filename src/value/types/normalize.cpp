// The form that Puppet gives the right-hand side of an alias. It shows when the alias is printed or compared.

#include <algorithm>

#include "support/stack_guard.h"
#include "support/text.h"
#include "value/semver.h"
#include "value/types/shape.h"

namespace bunraku::types {
namespace {

using Choices = std::vector<TypeRef>;

/// Moves the choices that pass `test` out of `choices`, if there are several of them.
template <class Test>
Choices take_several(Choices& choices, const Test& test) {
  Choices taken;
  std::ranges::copy_if(choices, std::back_inserter(taken), test);
  if (taken.size() < 2) return {};
  std::erase_if(choices, test);
  return taken;
}

Choices take_sort(Choices& choices, Sort sort) {
  return take_several(choices, [&](const TypeRef& choice) { return choice->is(sort); });
}

Array distinct_values(const Choices& choices) {
  Hash seen;
  for (const TypeRef& choice : choices) {
    for (const Value& value : choice->parts().values) seen.set(value, {});
  }
  return seen.keys();
}

void merge_strings(Choices& choices, bool ignore_case) {
  const Choices lists = take_several(choices, [&](const TypeRef& choice) {
    return (choice->is(Sort::Enum) || choice->is(Sort::String)) && only_value(*choice) != nullptr &&
           choice->parts().ignore_case == ignore_case;
  });
  if (lists.empty()) return;
  Array strings = distinct_values(lists);
  if (ignore_case) {
    for (Value& text : strings) text = Value::string(ascii_lower(text.as_string()));
  }
  choices.push_back(enumeration(std::move(strings), ignore_case));
}

/// Whether there is a gap between the end of `a` and the start of `b`.
bool ends_before(const Type& a, const Type& b) {
  const Value& end = a.parts().high;
  const Value& start = b.parts().low;
  if (end.is_undef() || start.is_undef() || compare_bounds(end, start) >= 0) return false;
  return !end.is_integer() || end.as_integer() + 1 != start.as_integer();
}

TypeRef spanning(const Type& a, const Type& b) {
  const Type& lower = range_covers(a, b.parts().low, a.parts().high) ? a : b;
  const Type& upper = range_covers(a, a.parts().low, b.parts().high) ? a : b;
  return range(a.sort(), lower.parts().low, upper.parts().high);
}

/// The merged ranges come first, and the last one written leads.
void merge_ranges(Choices& choices, Sort sort) {
  Choices pending = take_sort(choices, sort);
  Choices merged;
  while (!pending.empty()) {
    TypeRef current = pending.back();
    pending.pop_back();
    Choices apart;
    for (const TypeRef& other : pending) {
      if (ends_before(*current, *other) || ends_before(*other, *current)) {
        apart.push_back(other);
      } else {
        current = spanning(*current, *other);
      }
    }
    merged.push_back(current);
    pending = std::move(apart);
  }
  choices.insert(choices.begin(), merged.begin(), merged.end());
}

void merge_choices(Choices& choices) {
  merge_strings(choices, false);
  merge_strings(choices, true);
  if (const Choices patterns = take_sort(choices, Sort::Pattern); !patterns.empty()) {
    choices.push_back(make(Sort::Pattern, {.values = distinct_values(patterns)}));
  }
  if (const Choices versions = take_sort(choices, Sort::SemVer); !versions.empty()) {
    choices.insert(choices.begin(), make(Sort::SemVer, {.values = SemVerRange::merged(distinct_values(versions))}));
  }
  for (const Sort sort : {Sort::Integer, Sort::Float, Sort::Timespan, Sort::Timestamp}) merge_ranges(choices, sort);
}

TypeRef normalize_variant(const Type& type, const Choices& normal, bool changed) {
  Choices choices;
  bool optional = false;
  for (const TypeRef& choice : normal) {
    const bool adds_undef = choice->is(Sort::Undef) || choice->is(Sort::Optional);
    optional = optional || adds_undef;
    if (adds_undef) {
      if (choice->inner() != nullptr) choices.emplace_back(choice->inner());
    } else if (choice->is(Sort::Variant)) {
      choices.insert(choices.end(), choice->parts().types.begin(), choice->parts().types.end());
    } else {
      choices.push_back(choice);
    }
  }
  if (optional) return normalize(*wrap(Sort::Optional, variant(std::move(choices))));
  const size_t before = choices.size();
  merge_choices(choices);
  return changed || choices.size() != before ? variant(std::move(choices)) : TypeRef(&type);
}

}  // namespace

TypeRef normalize(const Type& type) {
  // Puppet forgets the size of a collection whose elements have no type.
  if (type.is(Sort::Collection) || (type.is(Sort::Array) && type.inner()->is(Sort::Any))) return plain(type.sort());
  if (type.parts().types.empty() || type.is(Sort::Init)) return &type;
  check_stack();

  Choices inner = type.parts().types;
  bool changed = false;
  for (size_t i = 0; i < inner.size(); ++i) {
    if (!inner[i] || (type.is(Sort::Struct) && i % 2 == 0)) continue;
    TypeRef normal = normalize(*inner[i]);
    changed = changed || normal.get() != inner[i].get();
    inner[i] = std::move(normal);
  }
  if (type.is(Sort::Variant)) return normalize_variant(type, inner, changed);
  if (type.is(Sort::Optional) || type.is(Sort::NotUndef)) {
    const bool optional = type.is(Sort::Optional);
    if (inner[0]->is(optional ? Sort::NotUndef : Sort::Optional))
      return normalize(*wrap(type.sort(), inner[0]->inner()));
    if (accepts_undef(*inner[0]) == optional) return inner[0];
  }
  return changed ? with_inner(type, std::move(inner)) : TypeRef(&type);
}

}  // namespace bunraku::types
