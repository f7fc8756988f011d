#include "value/types/alias.h"

#include <algorithm>

#include "support/error.h"
#include "support/scoped_value.h"
#include "support/stack_guard.h"
#include "value/types/shape.h"

namespace bunraku {
namespace {

/// Whether anything but aliases and Variants can be reached from `type` without passing through `start`.
bool reaches_real_type(const Type& type, const Type& start, const types::Trail* trail) {
  if (&type == &start) return false;
  check_stack();
  if (type.is(Sort::Alias)) {
    const types::Trail step{&type, nullptr, trail};
    const Type* target = static_cast<const AliasType&>(type).target();
    // One that is still being evaluated is checked when it is complete.
    return target == nullptr || (!step.repeats() && reaches_real_type(*target, start, &step));
  }
  const std::vector<TypeRef>& choices = type.parts().types;
  return !type.is(Sort::Variant) ||
         std::ranges::any_of(choices, [&](const TypeRef& choice) { return reaches_real_type(*choice, start, trail); });
}

/// An alias that is one of its own choices adds nothing by that.
TypeRef without_choice(TypeRef type, const Type& alias) {
  if (!type->is(Sort::Variant)) return type;
  std::vector<TypeRef> choices = type->parts().types;
  const size_t dropped = std::erase_if(choices, [&](const TypeRef& choice) { return choice.get() == &alias; });
  return dropped == 0 ? type : types::variant(std::move(choices));
}

}  // namespace

AliasType::AliasType(std::string name, Definition definition)
    : Type(Sort::Alias, {}), name_(std::move(name)), definition_(std::move(definition)) {}

const Type* AliasType::target() const {
  if (!target_ && !evaluating_) evaluate();
  return target_.get();
}

const Type& AliasType::resolved() const {
  const Type* type = target();
  return type != nullptr ? type->resolved() : *types::plain(Sort::Reference);
}

void AliasType::evaluate() const {
  check_stack();
  const ScopedValue evaluating(evaluating_, true);
  TypeRef type = types::normalize(*definition_());
  if (!reaches_real_type(*type, *this, nullptr)) {
    throw Error("type-alias-circular", "the type alias '{}' never leads to a real type", name_);
  }
  target_ = without_choice(std::move(type), *this);
  definition_ = nullptr;
}

}  // namespace bunraku
