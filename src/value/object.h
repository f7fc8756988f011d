#pragma once

#include <memory>

#include "support/function_ref.h"
#include "value/type.h"

namespace bunraku {

class Object;
class ObjectType;

/// The block given to a method.
using MethodBlock = FunctionRef<Value(std::span<const Value>)>;

/// Code behind an Object type: the Ruby class of a module's data type.
class ObjectImplementation : public Cell {
 public:
  /// Makes the peer of a new instance, which the instance keeps as `peer()`. `attributes` are checked and complete,
  /// in the order of `ObjectType::stored`.
  virtual Value create_peer(const ObjectType& type, const Array& attributes) const = 0;
  /// Calls a declared function, or reads an attribute. The arguments are checked. `block` may be null.
  virtual Value call(const Object& self, std::string_view name, std::span<const Value> arguments,
                     const MethodBlock* block) const = 0;
  /// What the class's own `to_s` gives; nothing if it has none.
  virtual std::optional<std::string> to_string(const Object& self) const = 0;
};

/// The hash in `Object[{...}]`, evaluated on first need so that it may mention the type itself.
class LazyDefinition : public Cell {
 public:
  virtual Value evaluate() const = 0;
};

/// `Object[{attributes => ..., functions => ...}]`.
class ObjectType final : public Type {
 public:
  enum class Role : uint8_t { Plain, Constant, Derived, GivenOrDerived, Reference, Function };

  struct Member {
    std::string name;
    TypeRef type;
    Role role = Role::Plain;
    std::optional<Value> value = {};  ///< The default, or the constant.
    bool is_final = false;
    bool overrides = false;
    Value annotations = {};
  };

  /// What the type itself declares, leaving out what it inherits.
  struct Declaration {
    TypeRef parent;
    std::vector<Member> members;
    std::vector<Member> type_parameters;
    std::optional<std::vector<std::string>> equality;
    bool equality_includes_type = true;
    Value checks;
    Value annotations;
  };

  /// An empty `name` is taken from the definition, if that has one.
  ObjectType(std::string name, Ref<const LazyDefinition> definition);
  /// `base[arguments]`, with an argument for each type parameter: default where it does not matter.
  ObjectType(const ObjectType& base, Array arguments);
  ~ObjectType() override;
  /// From a hash that is already evaluated. Throws Error if it is invalid.
  static Ref<const ObjectType> define(std::string name, Value definition);

  std::string_view name() const override;
  const Type& resolved() const override;
  const Declaration& declaration() const;
  /// Null if there is none.
  const ObjectType* parent() const;
  /// The type without the arguments of its type parameters, which are in `parts().values`.
  const ObjectType& base() const { return base_ ? *base_ : *this; }
  /// An attribute or function, inherited or not. Null if there is none.
  const Member* member(std::string_view name) const;
  /// The attributes that an instance holds, in the order that `new` takes them: the required ones first.
  const std::vector<const Member*>& stored() const;
  /// The positions in `stored` of the attributes that decide equality.
  const std::vector<size_t>& compared() const;
  /// Inherited ones first.
  std::vector<const Member*> type_parameters() const;
  /// What `new` takes, as two Tuples: a hash of the attributes, or the attributes in order.
  const Type& named_signature() const;
  const Type& positional_signature() const;
  /// The definition in its shortest form.
  Hash to_hash(bool with_name = true) const;

  /// `new`, with the attributes in order or in one hash.
  Value instantiate(std::span<const Value> arguments) const;
  Value instantiate(const Hash& attributes) const;

  /// Call it once, before any instance is made.
  void implement(Ref<const ObjectImplementation> implementation) const { implementation_ = std::move(implementation); }
  /// Its own or the nearest ancestor's. Null if there is none.
  const ObjectImplementation* implementation() const;

 private:
  struct Layout;
  const Layout& layout() const;
  Value complete(Array attributes) const;

  mutable std::string name_;
  mutable Ref<const LazyDefinition> definition_;
  mutable Declaration declaration_;
  mutable std::unique_ptr<Layout> layout_;
  mutable Ref<const ObjectImplementation> implementation_;
  Ref<const ObjectType> base_;
};

/// The Object type that `type` is, or is an alias for. Null for any other type.
inline const ObjectType* as_object_type(const Type& type) {
  const Type& real = type.resolved();
  return real.is(Sort::Object) ? &static_cast<const ObjectType&>(real) : nullptr;
}

/// An instance of an Object type.
class Object final : public Rich {
 public:
  static constexpr Kind kKind = Kind::Object;

  /// Checks nothing; `ObjectType::instantiate` does. `attributes` are in the order of `ObjectType::stored`.
  Object(Ref<const ObjectType> type, Array attributes, Value peer = {});

  const ObjectType& type() const { return *type_; }
  const Array& attributes() const { return attributes_; }
  const Value& peer() const { return peer_; }
  /// A stored attribute or a constant; undef if there is none of that name.
  Value get(std::string_view name) const;
  /// The hash from which `new` would make it again: the attributes that differ from their defaults.
  Hash to_hash() const;

  Kind kind() const override { return kKind; }
  bool equals(const Rich& other) const override;
  size_t hash_code() const override;
  std::string to_string() const override;

 private:
  Ref<const ObjectType> type_;
  Array attributes_;
  Value peer_;
};

namespace types {

/// Attributes: name, arguments.
const ObjectType& deferred();
/// Attributes: msg, kind, details, issue_code.
const ObjectType& error();

}  // namespace types

/// Null unless `value` is a Deferred.
const Object* as_deferred(const Value& value);

/// `receiver.name(arguments)` where the receiver's type has such a member: an Object's attribute or function, or a
/// part of a URI. Nothing otherwise, and the caller then looks for a function. `block` may be null.
std::optional<Value> call_member(const Value& receiver, std::string_view name, std::span<const Value> arguments = {},
                                 const MethodBlock* block = nullptr);

}  // namespace bunraku
