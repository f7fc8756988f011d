#include "value/types/object_definition.h"

#include <algorithm>

#include "support/error.h"
#include "support/ranges.h"
#include "value/object.h"
#include "value/types/shape.h"

namespace bunraku::types {
namespace {

using Member = ObjectType::Member;
using Role = ObjectType::Role;

/// The word for `kind =>`, in the order of Role.
constexpr std::string_view kRoleNames[] = {"", "constant", "derived", "given_or_derived", "reference"};

TypeRef annotations_schema() {
  return hash_of(wrap(Sort::Type, core("Annotation")), hash_of(core("Pcore::MemberName"), plain(Sort::Any)));
}

TypeRef definition_schema() {
  const TypeRef name = core("Pcore::MemberName");
  const TypeRef members = hash_of(name, plain(Sort::NotUndef));
  return record(
      {{"name", core("Pcore::TypeName"), false},
       {"parent", plain(Sort::Type), false},
       {"type_parameters", members, false},
       {"attributes", members, false},
       {"constants", hash_of(name, plain(Sort::Any)), false},
       {"functions", hash_of(variant({name, exact_string(Value::string("[]"))}), plain(Sort::NotUndef)), false},
       {"equality", variant({name, array_of(name)}), false},
       {"equality_include_type", plain(Sort::Boolean), false},
       {"checks", plain(Sort::Any), false},
       {"annotations", annotations_schema(), false}});
}

TypeRef member_schema(bool is_function) {
  std::vector<Field> fields{{"type", is_function ? wrap(Sort::Type, plain(Sort::Callable)) : plain(Sort::Type)},
                            {"final", plain(Sort::Boolean), false},
                            {"override", plain(Sort::Boolean), false},
                            {"annotations", annotations_schema(), false}};
  if (!is_function) {
    fields.push_back({"kind", enumeration(vector_of<Value>(std::span(kRoleNames).subspan(1), Value::string)), false});
    fields.push_back({"value", plain(Sort::Any), false});
  }
  return record(fields);
}

bool is_compared(const ObjectType* type, std::string_view name) {
  return type != nullptr &&
         std::ranges::any_of(type->compared(), [&](size_t i) { return type->stored()[i]->name == name; });
}

class DeclarationReader {
 public:
  DeclarationReader(const ObjectType& type, const Hash& definition) : type_(type), definition_(definition) {}

  ObjectType::Declaration read() {
    read_parent();
    for (const Hash::Entry& entry : section("type_parameters")) read_type_parameter(entry);
    for (const Hash::Entry& entry : section("attributes")) add(read_attribute(entry));
    for (const Hash::Entry& entry : section("constants")) add(read_constant(entry));
    for (const Hash::Entry& entry : section("functions")) add(read_member(entry, true));
    read_equality();
    result_.checks = definition_.get("checks");
    result_.annotations = definition_.get("annotations");
    return std::move(result_);
  }

 private:
  Error invalid(std::string_view member, std::string_view problem) const {
    return Error("object-type-faulty", "'{}' in the Object type {} {}", member, type_.name(), problem);
  }

  Hash section(std::string_view key) const { return definition_.get(key).hash_or_empty(); }

  const Member* inherited(std::string_view name) const { return parent_ != nullptr ? parent_->member(name) : nullptr; }

  const Member* own(std::string_view name) const {
    return find_where(result_.members, [&](const Member& member) { return member.name == name; });
  }

  void read_parent() {
    result_.parent = definition_.get("parent").get_if<Type>();
    if (!result_.parent) return;
    const Type& parent = result_.parent->resolved();
    if (parent.is(Sort::Reference))
      throw invalid("parent", fmt::format("names the unknown type '{}'", only_value(parent)->as_string()));
    parent_ = as_object_type(parent);
    for (const ObjectType* ancestor = parent_; ancestor != nullptr; ancestor = ancestor->parent()) {
      if (&ancestor->base() == &type_) throw invalid("parent", "leads back to the type itself");
    }
  }

  Member read_member(const Hash::Entry& entry, bool is_function) const {
    const std::string name(entry.key.as_string());
    const Value settings = entry.value.is_hash() ? entry.value : Value::hash({{"type", entry.value}});
    assert_instance(*member_schema(is_function), settings,
                    fmt::format("'{}' in the Object type {}:", name, type_.name()));
    const Hash& given = settings.as_hash();
    return {.name = name,
            .type = type_in(given.get("type")),
            .role = is_function ? Role::Function : Role::Plain,
            .is_final = given.get("final").truthy(),
            .overrides = given.get("override").truthy(),
            .annotations = given.get("annotations")};
  }

  Member read_attribute(const Hash::Entry& entry) const {
    Member member = read_member(entry, false);
    if (member.name == "__ptype" || member.name == "__pvalue") throw invalid(member.name, "has a reserved name");
    if (!entry.value.is_hash()) {
      if (member.type->is(Sort::Optional)) member.value = Value();
      return member;
    }
    const Hash& given = entry.value.as_hash();
    if (const Value* role = given.find("kind")) {
      member.role = static_cast<Role>(std::ranges::find(kRoleNames, role->as_string()) - kRoleNames);
    }
    if (const Value* value = given.find("value")) member.value = *value;
    if (member.role == Role::Constant) {
      if (!member.value) throw invalid(member.name, "is a constant without a value");
      if (given.contains("final") && !member.is_final)
        throw invalid(member.name, "is a constant, and so must be final");
      member.is_final = true;
    }
    if (!member.value || member.value->is_default()) return member;
    if (member.role == Role::Derived || member.role == Role::GivenOrDerived)
      throw invalid(member.name, "is derived, and so cannot have a value");
    assert_instance(*member.type, *member.value,
                    fmt::format("the value of '{}' in the Object type {}", member.name, type_.name()));
    return member;
  }

  Member read_constant(const Hash::Entry& entry) const {
    return {.name = std::string(entry.key.as_string()),
            .type = infer_generalized(entry.value),
            .role = Role::Constant,
            .value = entry.value,
            .is_final = true,
            .overrides = inherited(entry.key.as_string()) != nullptr};
  }

  void read_type_parameter(const Hash::Entry& entry) {
    Member parameter = read_member(entry, false);
    if (!parameter.type->is(Sort::Optional)) parameter.type = wrap(Sort::Optional, parameter.type);
    result_.type_parameters.push_back(std::move(parameter));
  }

  void add(Member member) {
    if (own(member.name) != nullptr) throw invalid(member.name, "is declared twice");
    if (const Member* hidden = inherited(member.name)) {
      check_override(member, *hidden);
    } else if (member.overrides) {
      throw invalid(member.name, "says `override => true`, but the parent has no such member");
    }
    result_.members.push_back(std::move(member));
  }

  void check_override(const Member& member, const Member& hidden) const {
    if ((member.role == Role::Function) != (hidden.role == Role::Function)) {
      throw invalid(member.name, "cannot turn a function into an attribute, or the reverse");
    }
    const bool both_constant = member.role == Role::Constant && hidden.role == Role::Constant;
    if (hidden.is_final && !both_constant) throw invalid(member.name, "overrides a member that is final");
    if (!member.overrides) throw invalid(member.name, "hides a member of the parent: add `override => true`");
    if (!hidden.type->assignable(*member.type))
      throw invalid(member.name, "must have a type within " + hidden.type->to_source());
  }

  void read_equality() {
    result_.equality_includes_type = !(definition_.get("equality_include_type") == Value::boolean(false));
    const Value* given = definition_.find("equality");
    if (given == nullptr) return;
    result_.equality.emplace();
    for (const Value& entry : flatten(*given)) {
      const std::string_view name = entry.as_string();
      if (!result_.equality_includes_type) throw invalid("equality", "cannot go with `equality_include_type => false`");
      const Member* member = inherited(name) != nullptr ? inherited(name) : own(name);
      if (member == nullptr || member->role == Role::Function || member->role == Role::Constant) {
        throw invalid("equality", fmt::format("names '{}', which is not an attribute that can vary", name));
      }
      if (is_compared(parent_, name))
        throw invalid("equality", fmt::format("names '{}', which the parent already compares", name));
      result_.equality->emplace_back(name);
    }
  }

  const ObjectType& type_;
  const Hash& definition_;
  const ObjectType* parent_ = nullptr;
  ObjectType::Declaration result_;
};

Value member_to_value(const Member& member) {
  Hash settings{{"type", member.type}};
  if (member.is_final && member.role != Role::Constant) settings.set("final", Value::boolean(true));
  if (member.overrides) settings.set("override", Value::boolean(true));
  if (!member.annotations.is_undef()) settings.set("annotations", member.annotations);
  if (member.role != Role::Plain && member.role != Role::Function) {
    settings.set("kind", Value::string(kRoleNames[static_cast<size_t>(member.role)]));
  }
  if (member.value) settings.set("value", *member.value);
  return settings.size() == 1 ? Value(member.type) : Value::hash(std::move(settings));
}

}  // namespace

ObjectType::Declaration read_declaration(const ObjectType& type, const Value& definition) {
  assert_instance(*definition_schema(), definition, fmt::format("the definition of the Object type {}", type.name()));
  return DeclarationReader(type, definition.as_hash()).read();
}

void write_declaration(Hash& out, const ObjectType::Declaration& declaration) {
  Hash parameters;
  Hash attributes;
  Hash constants;
  Hash functions;
  for (const Member& parameter : declaration.type_parameters)
    parameters.set(parameter.name, value_of(parameter.type->inner()));
  for (const Member& member : declaration.members) {
    if (member.role == Role::Constant && member.type->equals(*infer_generalized(*member.value))) {
      constants.set(member.name, *member.value);
    } else {
      (member.role == Role::Function ? functions : attributes).set(member.name, member_to_value(member));
    }
  }
  const auto add_section = [&](std::string_view key, Hash entries) {
    if (!entries.empty()) out.set(key, Value::hash(std::move(entries)));
  };
  if (declaration.parent) out.set("parent", declaration.parent);
  add_section("type_parameters", std::move(parameters));
  add_section("attributes", std::move(attributes));
  add_section("constants", std::move(constants));
  add_section("functions", std::move(functions));
  if (declaration.equality) out.set("equality", Value::strings(*declaration.equality));
  if (!declaration.checks.is_undef()) out.set("checks", declaration.checks);
}

}  // namespace bunraku::types
