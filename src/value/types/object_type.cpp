#include <algorithm>

#include "support/error.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/object.h"
#include "value/types/object_definition.h"
#include "value/types/shape.h"

namespace bunraku {
namespace {

using MemberList = std::vector<const ObjectType::Member*>;

class GivenDefinition final : public LazyDefinition {
 public:
  explicit GivenDefinition(Value definition) : definition_(std::move(definition)) {}
  Value evaluate() const override { return definition_; }

 private:
  Value definition_;
};

/// Ancestors' members first. One that overrides another takes its place.
void collect_members(const ObjectType& type, MemberList& members) {
  if (type.parent() != nullptr) collect_members(*type.parent(), members);
  for (const ObjectType::Member& member : type.declaration().members) {
    if (auto* hidden = find_where(members, [&](const auto* one) { return one->name == member.name; })) {
      *hidden = &member;
    } else {
      members.push_back(&member);
    }
  }
}

bool is_stored(const ObjectType::Member& member) {
  using Role = ObjectType::Role;
  return member.role != Role::Constant && member.role != Role::Derived && member.role != Role::Function;
}

bool decides_equality(const ObjectType* type, const std::string& name) {
  for (; type != nullptr; type = type->parent()) {
    const ObjectType::Declaration& own = type->declaration();
    const auto has_name = [&](const ObjectType::Member& member) { return member.name == name; };
    if (own.equality ? contains(*own.equality, name) : std::ranges::any_of(own.members, has_name)) return true;
  }
  return false;
}

}  // namespace

/// What follows from the declarations of the type and its ancestors. It is worked out later than they are, because a
/// parent may still be incomplete while its child is being read.
struct ObjectType::Layout {
  MemberList stored;
  std::vector<size_t> compared;
  TypeRef named_signature;
  TypeRef positional_signature;
};

ObjectType::ObjectType(std::string name, Ref<const LazyDefinition> definition)
    : Type(Sort::Object, {}), name_(std::move(name)), definition_(std::move(definition)) {}

ObjectType::ObjectType(const ObjectType& base, Array arguments)
    : Type(Sort::Object, {.values = std::move(arguments)}), base_(&base) {}

ObjectType::~ObjectType() = default;

Ref<const ObjectType> ObjectType::define(std::string name, Value definition) {
  Ref<const ObjectType> type = make_ref<ObjectType>(std::move(name), make_ref<GivenDefinition>(std::move(definition)));
  type->resolved();
  return type;
}

std::string_view ObjectType::name() const { return base().name_.empty() ? std::string_view("Object") : base().name_; }

const Type& ObjectType::resolved() const {
  if (!definition_) return *this;
  check_stack();
  const Ref<const LazyDefinition> pending = std::exchange(definition_, {});
  try {
    const Value definition = pending->evaluate();
    const Value name = definition.get("name");
    if (name_.empty() && name.is_string()) name_ = name.as_string();
    declaration_ = types::read_declaration(*this, definition);
    layout_.reset();
  } catch (...) {
    definition_ = pending;
    throw;
  }
  return *this;
}

const ObjectType::Declaration& ObjectType::declaration() const {
  base().resolved();
  return base().declaration_;
}

const ObjectType* ObjectType::parent() const {
  const TypeRef& parent = declaration().parent;
  return parent ? as_object_type(*parent) : nullptr;
}

const ObjectType::Member* ObjectType::member(std::string_view name) const {
  for (const ObjectType* type = this; type != nullptr; type = type->parent()) {
    for (const Member& member : type->declaration().members) {
      if (member.name == name) return &member;
    }
  }
  return nullptr;
}

MemberList ObjectType::type_parameters() const {
  MemberList parameters = parent() != nullptr ? parent()->type_parameters() : MemberList();
  for (const Member& parameter : declaration().type_parameters) parameters.push_back(&parameter);
  return parameters;
}

const ObjectType::Layout& ObjectType::layout() const {
  if (base_) return base_->layout();
  if (layout_) return *layout_;
  Layout made;
  collect_members(*this, made.stored);
  std::erase_if(made.stored, [](const Member* member) { return !is_stored(*member); });
  const auto optional = std::stable_partition(made.stored.begin(), made.stored.end(),
                                              [](const Member* member) { return !member->value; });

  std::vector<types::Field> fields;
  std::vector<TypeRef> in_order;
  for (const Member* member : made.stored) {
    if (decides_equality(this, member->name)) made.compared.push_back(fields.size());
    fields.push_back({member->name, member->type, !member->value});
    in_order.push_back(member->type);
  }
  const types::Size count{optional - made.stored.begin(), static_cast<int64_t>(in_order.size())};
  made.named_signature = types::sized(Sort::Tuple, {types::record(fields)}, {});
  made.positional_signature = types::sized(Sort::Tuple, std::move(in_order), count);
  layout_ = std::make_unique<Layout>(std::move(made));
  // Only now, because an attribute of the type Init[this type] asks for the signatures in turn.
  for (types::Field& field : fields) field.required = field.required && !types::accepts_undef(*field.type);
  layout_->named_signature = types::sized(Sort::Tuple, {types::record(fields)}, {});
  return *layout_;
}

const MemberList& ObjectType::stored() const { return layout().stored; }

const std::vector<size_t>& ObjectType::compared() const { return layout().compared; }

const Type& ObjectType::named_signature() const { return *layout().named_signature; }

const Type& ObjectType::positional_signature() const { return *layout().positional_signature; }

Hash ObjectType::to_hash(bool with_name) const {
  Hash definition;
  if (!declaration().annotations.is_undef()) definition.set("annotations", declaration().annotations);
  if (with_name && !base().name_.empty()) definition.set("name", Value::string(name()));
  types::write_declaration(definition, declaration());
  return definition;
}

const ObjectImplementation* ObjectType::implementation() const {
  if (base().implementation_) return base().implementation_.get();
  return parent() != nullptr ? parent()->implementation() : nullptr;
}

Value ObjectType::instantiate(std::span<const Value> arguments) const {
  const bool one_hash = arguments.size() == 1 && arguments[0].is_hash();
  const bool in_order = types::fits_tuple(positional_signature(), arguments);
  if (one_hash && (!in_order || types::fits_tuple(named_signature(), arguments)))
    return instantiate(arguments[0].as_hash());

  const MemberList& members = stored();
  const types::Size count = types::size_of(positional_signature());
  if (!count.holds(arguments.size())) {
    const std::string wanted =
        count.least == count.most ? std::to_string(count.least) : fmt::format("{} to {}", count.least, count.most);
    throw Error("new-arguments", "{}.new takes one hash, or {} attributes in order, not {}", name(), wanted,
                arguments.size());
  }
  Array attributes(arguments.begin(), arguments.end());
  for (size_t i = 0; !in_order && i < attributes.size(); ++i) {
    assert_instance(*members[i]->type, attributes[i], fmt::format("{}.new: attribute '{}'", name(), members[i]->name));
  }
  while (attributes.size() < members.size()) attributes.push_back(*members[attributes.size()]->value);
  return complete(std::move(attributes));
}

Value ObjectType::instantiate(const Hash& attributes) const {
  assert_instance(*named_signature().inner(), Value::hash(attributes), fmt::format("{}.new", name()));
  Array in_order;
  for (const Member* member : stored()) {
    const Value* given = attributes.find(member->name);
    in_order.push_back(given != nullptr ? *given : member->value.value_or(Value()));
  }
  return complete(std::move(in_order));
}

Value ObjectType::complete(Array attributes) const {
  // The class of an ancestor knows nothing of this type's attributes.
  const ObjectImplementation* code = base().implementation_.get();
  Value peer = code != nullptr ? code->create_peer(base(), attributes) : Value();
  return Value::make<Object>(&base(), std::move(attributes), std::move(peer));
}

}  // namespace bunraku
