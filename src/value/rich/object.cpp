#include "value/object.h"

#include <algorithm>

#include "support/error.h"
#include "support/stack_guard.h"
#include "value/compare.h"
#include "value/ruby_method.h"
#include "value/types/printer.h"
#include "value/types/shape.h"
#include "value/uri.h"

namespace bunraku {
namespace {

/// Whether a function of type `callable`, or one of a Variant of them, takes these arguments.
bool takes_call(const Type& callable, std::span<const Value> arguments, bool with_block) {
  check_stack();
  const Type& type = callable.resolved();
  if (type.is(Sort::Variant)) {
    return std::ranges::any_of(type.parts().types,
                               [&](const TypeRef& choice) { return takes_call(*choice, arguments, with_block); });
  }
  if (type.inner(0) == nullptr) return true;
  const Type* block = type.inner(1);
  return types::fits_tuple(*type.inner(0), arguments) &&
         (with_block ? block != nullptr : block == nullptr || types::accepts_undef(*block));
}

Error takes_no_arguments(std::string_view type, std::string_view name) {
  return Error("member-arguments", "'{}' is an attribute of {}, and takes no arguments or block", name, type);
}

std::optional<Value> call_object_member(const Object& object, std::string_view name, std::span<const Value> arguments,
                                        const MethodBlock* block) {
  using Role = ObjectType::Role;
  const ObjectType& type = object.type();
  const ObjectType::Member* member = type.member(name);
  if (member == nullptr) return std::nullopt;
  if (member->role != Role::Function) {
    if (!arguments.empty() || block != nullptr) throw takes_no_arguments(type.name(), name);
    // A Ruby class may compute what it was not given.
    if (member->role == Role::Constant || (member->role != Role::Derived && object.peer().is_undef()))
      return object.get(name);
  } else if (!takes_call(*member->type, arguments, block != nullptr)) {
    throw Error("member-arguments", "the function '{}' of {} is a {}, which does not suit this call", name, type.name(),
                member->type->to_source());
  }
  const ObjectImplementation* code = type.implementation();
  if (code == nullptr && ruby_method_caller() != nullptr && !ruby_method_of(*member).is_undef())
    return ruby_method_caller()(object, name, arguments, block);
  if (code == nullptr) {
    throw Error("member-not-implemented",
                "'{}' of {} needs an implementation: a RubyMethod annotation, or a data type written in Ruby", name,
                type.name());
  }
  return code->call(object, name, arguments, block);
}

}  // namespace

Object::Object(Ref<const ObjectType> type, Array attributes, Value peer)
    : type_(std::move(type)), attributes_(std::move(attributes)), peer_(std::move(peer)) {}

Value Object::get(std::string_view name) const {
  const auto& members = type_->stored();
  for (size_t i = 0; i < members.size(); ++i) {
    if (members[i]->name == name) return attributes_[i];
  }
  const ObjectType::Member* constant = type_->member(name);
  return constant != nullptr ? constant->value.value_or(Value()) : Value();
}

Hash Object::to_hash() const {
  std::vector<const ObjectType*> lineage;
  for (const ObjectType* type = type_.get(); type != nullptr; type = type->parent())
    lineage.insert(lineage.begin(), type);
  const auto& stored = type_->stored();
  Hash given;
  for (const ObjectType* type : lineage) {
    for (const ObjectType::Member& member : type->declaration().members) {
      const auto position = std::find(stored.begin(), stored.end(), type_->member(member.name));
      if (position == stored.end()) continue;
      const Value& value = attributes_[static_cast<size_t>(position - stored.begin())];
      if (!member.value || !ruby_equals(*member.value, value)) given.set(member.name, value);
    }
  }
  return given;
}

bool Object::equals(const Rich& other) const {
  check_stack();
  const auto& object = static_cast<const Object&>(other);
  if (type_->declaration().equality_includes_type && !type_->equals(*object.type_)) return false;
  const std::vector<size_t>& positions = type_->compared();
  return std::ranges::all_of(positions,
                             [&](size_t i) { return attributes_[i] == object.get(type_->stored()[i]->name); });
}

size_t Object::hash_code() const {
  check_stack();
  size_t code = 0;
  for (const size_t i : type_->compared()) code += attributes_[i].hash_code();
  return code;
}

std::string Object::to_string() const {
  if (!peer_.is_undef() && type_->implementation() != nullptr) {
    if (auto text = type_->implementation()->to_string(*this)) return std::move(*text);
  }
  return types::print(Ref<const Object>(this), {});
}

const Object* as_deferred(const Value& value) {
  const auto* object = value.get_if<Object>();
  return object != nullptr && types::deferred().assignable(object->type()) ? object : nullptr;
}

std::optional<Value> call_member(const Value& receiver, std::string_view name, std::span<const Value> arguments,
                                 const MethodBlock* block) {
  if (const auto* object = receiver.get_if<Object>()) return call_object_member(*object, name, arguments, block);
  const auto* uri = receiver.get_if<Uri>();
  std::optional<Value> part = uri != nullptr ? uri->part(name) : std::nullopt;
  if (part && (!arguments.empty() || block != nullptr)) throw takes_no_arguments("URI", name);
  return part;
}

}  // namespace bunraku
