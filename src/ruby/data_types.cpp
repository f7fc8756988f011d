#include "ruby/data_types.h"

#include "ruby/vm.h"
#include "support/files.h"
#include "support/scoped_value.h"
#include "support/text.h"
#include "syntax/type_expression.h"
#include "value/object.h"
#include "value/ruby_method.h"

namespace bunraku::ruby {
namespace {

/// Forwards to a Puppet::DataTypes::Definition.
class RubyImplementation final : public ObjectImplementation {
 public:
  explicit RubyImplementation(Value definition) : definition_(std::move(definition)) {}

  Value create_peer(const ObjectType& type, const Array& attributes) const override {
    // An instance comes back from Ruby as an Object of its own, whose peer is the Ruby object.
    const Value made = ruby::call(definition_, "instantiate", {TypeRef(&type), Value::array(attributes)});
    return made.as<bunraku::Object>().peer();
  }

  Value call(const bunraku::Object& self, std::string_view name, std::span<const Value> arguments,
             const MethodBlock* block) const override {
    if (block == nullptr) return ruby::call(self.peer(), name, arguments);
    // Ruby may keep the block for longer than it lives.
    const auto held = make_ref<HeldBlock>();
    const ScopedValue valid(held->block, block);
    const Value list = Value::array(Array(arguments.begin(), arguments.end()));
    return ruby::call(definition_, "call_with_block", {self.peer(), Value::string(name), list, held});
  }

  std::optional<std::string> to_string(const bunraku::Object& self) const override {
    const Value text = ruby::call(definition_, "own_text", {self.peer()});
    return text.is_string() ? std::optional<std::string>(text.as_string()) : std::nullopt;
  }

  /// A method's block, as Ruby holds it.
  struct HeldBlock final : Rich {
    static constexpr Kind kKind = Kind::Runtime;

    Kind kind() const override { return kKind; }
    std::string to_string() const override { return "a block"; }

    const MethodBlock* block = nullptr;
  };

 private:
  Value definition_;
};

Value call_method_block(const Array& given) {
  const MethodBlock* block = given.at(0).as<RubyImplementation::HeldBlock>().block;
  if (block == nullptr) throw Error("ruby-object-outlived", "Ruby code used a block after its call had ended");
  return (*block)(given.at(1).as_array());
}

/// The annotations of the type's own members and of each ancestor's, the farthest first.
Value annotated_methods(const ObjectType& type) {
  Array lineage;
  for (const ObjectType* owner = &type; owner != nullptr; owner = owner->parent()) {
    Hash methods;
    for (const ObjectType::Member& member : owner->declaration().members) {
      if (Value method = ruby_method_of(member); !method.is_undef()) methods.set(member.name, std::move(method));
    }
    lineage.insert(lineage.begin(), Value::hash(std::move(methods)));
  }
  return Value::array(std::move(lineage));
}

Value attributes_and_constants(const bunraku::Object& self) {
  using Role = ObjectType::Role;
  Hash attributes;
  for (const ObjectType* owner = &self.type(); owner != nullptr; owner = owner->parent()) {
    for (const ObjectType::Member& member : owner->declaration().members) {
      const Role role = self.type().member(member.name)->role;
      if (role != Role::Function && role != Role::Derived) attributes.set(member.name, self.get(member.name));
    }
  }
  return Value::hash(std::move(attributes));
}

}  // namespace

Value call_ruby_method(const bunraku::Object& self, std::string_view name, std::span<const Value> arguments,
                       const MethodBlock* block) {
  Array given{annotated_methods(self.type()), Ref<const bunraku::Object>(&self), attributes_and_constants(self),
              Value::string(name), Value::array(Array(arguments.begin(), arguments.end()))};
  if (block == nullptr) return call(constant("Puppet::DataTypes::RubyMethods"), "call", given);
  define_callback("call_method_block", call_method_block);
  const auto held = make_ref<RubyImplementation::HeldBlock>();
  const ScopedValue valid(held->block, block);
  given.emplace_back(held);
  return call(constant("Puppet::DataTypes::RubyMethods"), "call_with_block", given);
}

DataType load_data_type(std::string_view name, const std::string& path, TypeResolver& resolver) {
  define_callback("call_method_block", call_method_block);
  const Value definition = call(constant("Bunraku::FunctionFiles"), "load_data_type",
                                {Value::string(path), Value::string(read_text_file(path))});
  const Value defined_name = call(definition, "name");
  if (!equals_ignoring_case(defined_name.as_string(), name)) {
    throw Error("data-type-misnamed", "{} defines the type {}, but its path says {}", path, defined_name.as_string(),
                capitalize_segments(name));
  }

  DataType loaded{.interface = ast::parse_expression(call(definition, "source").as_string())};
  loaded.type = define_type(defined_name.as_string(), *loaded.interface.body, &resolver);
  if (call(definition, "adopt", {loaded.type}).truthy()) {
    static_cast<const ObjectType&>(*loaded.type).implement(make_ref<RubyImplementation>(definition));
  }
  return loaded;
}

}  // namespace bunraku::ruby
