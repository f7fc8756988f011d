#include "syntax/type_expression.h"

#include "support/error.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "syntax/parser.h"
#include "value/display.h"
#include "value/types/alias.h"
#include "value/types/printer.h"
#include "value/types/shape.h"
#include "value/types/type_set.h"

namespace bunraku {
namespace {

/// Where the names in a type expression are looked up.
struct TypeScope {
  TypeResolver* resolver = nullptr;
  const TypeSet* set = nullptr;  ///< The set being defined, whose members go by their short names.
};

TypeRef define_in(std::string name, const ast::Node& expression, TypeScope scope);

Error not_a_type_expression(const ast::Node& node) {
  return Error("type-expression", "this cannot be part of a type's definition, which may hold only literals and types")
      .at(node.location);
}

class ConstantEvaluator {
 public:
  explicit ConstantEvaluator(TypeScope scope) : scope_(scope) {}

  TypeRef type(const ast::Node& node) const {
    const Value result = value(node);
    if (!result.is(Kind::Type))
      throw Error("type-expression", "expected a type, not {}", a_type_label(result)).at(node.location);
    return types::type_in(result);
  }

  Value value(const ast::Node& node) const {
    check_stack();
    switch (node.kind) {
      case ast::NodeKind::Literal: return node.as<ast::Literal>().value;
      case ast::NodeKind::BareWord: return node.as<ast::BareWord>().value;
      case ast::NodeKind::TypeReference: return named(node.as<ast::TypeReference>());
      case ast::NodeKind::Access: return access(node.as<ast::Access>());
      case ast::NodeKind::Negate: return negated(*node.as<ast::Unary>().operand);
      case ast::NodeKind::ArrayLiteral: return Value::array(values(node.as<ast::ArrayLiteral>().items));
      case ast::NodeKind::HashLiteral: {
        Hash entries;
        for (const ast::Entry& entry : node.as<ast::HashLiteral>().entries)
          entries.set(value(*entry.key), value(*entry.value));
        return Value::hash(std::move(entries));
      }
      default: throw not_a_type_expression(node);
    }
  }

  TypeRef named(std::string_view name) const {
    TypeRef found = types::core(name);
    if (!found && scope_.set != nullptr) found = scope_.set->find(name);
    if (!found && scope_.resolver != nullptr) found = scope_.resolver->find_type(without_prefix(name, "::"));
    if (!found) return types::unresolved(name);
    // An invalid definition is reported when it is mentioned, and not only if a value reaches it.
    found->resolved();
    return found;
  }

 private:
  TypeRef named(const ast::TypeReference& reference) const { return named(reference.name.view()); }

  Array values(ast::Nodes nodes) const {
    return vector_of<Value>(nodes, [&](const ast::Node* node) { return value(*node); });
  }

  Value negated(const ast::Node& operand) const {
    const Value number = value(operand);
    if (number.is_float()) return Value::floating(-number.as_number());
    if (!number.is_integer() || number.as_integer() == INT64_MIN) throw not_a_type_expression(operand);
    return Value::integer(-number.as_integer());
  }

  Value access(const ast::Access& node) const {
    const auto* reference = node.receiver->get_if<ast::TypeReference>();
    if (reference == nullptr) throw not_a_type_expression(node);
    Array keys = values(node.keys);
    const TypeRef base = named(*reference);
    if (base->is(Sort::Reference))
      return types::unresolved(reference->name.str() + types::print(Value::array(keys), {}));
    adjust(*base, keys);
    try {
      Value result = parameterize(*base, keys);
      if (!result.is(Kind::Type)) throw Error("type-expression", "{}[] takes one title here", reference->name.view());
      return result;
    } catch (Error& error) {
      error.at(node.location);
      throw;
    }
  }

  /// Where Puppet reads a definition differently from the same words in an expression.
  static void adjust(const Type& base, Array& keys) {
    const bool only_bounds = keys.size() == 2 && !keys[0].is(Kind::Type);
    if (only_bounds && (base.is(Sort::Array) || base.is(Sort::Hash))) {
      keys.insert(keys.begin(), base.parts().types.size(), types::plain(Sort::Default));
    }
    const auto* first = keys.empty() ? nullptr : keys[0].get_if<Type>();
    if (base.is(Sort::Resource) && first != nullptr && first->is(Sort::Reference)) keys[0] = *types::only_value(*first);
  }

  TypeScope scope_;
};

/// `Object[{...}]`, or in a type set `{...}` or `Parent { ... }`.
class ObjectDefinition final : public LazyDefinition {
 public:
  ObjectDefinition(const ast::Node& body, TypeScope scope) : body_(body), scope_(scope) {}

  Value evaluate() const override {
    const ConstantEvaluator evaluator(scope_);
    const auto* with_parent = body_.get_if<ast::ResourceDefaults>();
    if (with_parent == nullptr) return evaluator.value(body_);
    Hash definition;
    const TypeRef parent = evaluator.type(*with_parent->type);
    if (parent.get() != types::plain(Sort::Object).get()) definition.set("parent", parent);
    for (const ast::Attribute& attribute : with_parent->attributes)
      definition.set(attribute.name.view(), evaluator.value(*attribute.value));
    return Value::hash(std::move(definition));
  }

 private:
  const ast::Node& body_;
  TypeScope scope_;
};

class TypeSetDefinition final : public LazyDefinition {
 public:
  TypeSetDefinition(const ast::Node& body, TypeResolver* resolver) : body_(body), resolver_(resolver) {}
  void belong_to(const TypeSet& set) { set_ = &set; }

  Value evaluate() const override {
    const ConstantEvaluator evaluator({resolver_});
    const auto* literal = body_.get_if<ast::HashLiteral>();
    if (literal == nullptr) return evaluator.value(body_);
    Hash definition;
    for (const ast::Entry& entry : literal->entries) {
      const Value key = evaluator.value(*entry.key);
      const auto* table = entry.value->get_if<ast::HashLiteral>();
      const bool has_names = table != nullptr && (key == "types" || key == "references");
      definition.set(key, has_names ? named_entries(*table, key == "types") : evaluator.value(*entry.value));
    }
    return Value::hash(std::move(definition));
  }

 private:
  Value named_entries(const ast::HashLiteral& table, bool are_types) const {
    const ConstantEvaluator evaluator({resolver_});
    Hash entries;
    for (const ast::Entry& entry : table.entries) {
      const auto* reference = entry.key->get_if<ast::TypeReference>();
      const std::string name = reference != nullptr ? reference->name.str() : display(evaluator.value(*entry.key));
      entries.set(name, are_types
                            ? Value(define_in(std::string(set_->name()) + "::" + name, *entry.value, {resolver_, set_}))
                            : with_referenced_set(evaluator.value(*entry.value)));
    }
    return Value::hash(std::move(entries));
  }

  Value with_referenced_set(const Value& reference) const {
    if (!reference.is_hash()) return reference;
    Hash settings = reference.as_hash();
    return Value::hash(settings.set("type_set", ConstantEvaluator({resolver_}).named(display(settings.get("name")))));
  }

  const ast::Node& body_;
  TypeResolver* resolver_;
  const TypeSet* set_ = nullptr;
};

/// What stands in the brackets of `KEYWORD[...]`; null for any other expression.
const ast::Node* bracketed_by(std::string_view keyword, const ast::Node& expression) {
  const auto* access = expression.get_if<ast::Access>();
  const auto* reference = access != nullptr ? access->receiver->get_if<ast::TypeReference>() : nullptr;
  return reference != nullptr && reference->name == keyword && !access->keys.empty() ? access->keys[0] : nullptr;
}

TypeRef define_in(std::string name, const ast::Node& expression, TypeScope scope) {
  if (const ast::Node* body = bracketed_by("TypeSet", expression)) {
    const auto definition = make_ref<TypeSetDefinition>(*body, scope.resolver);
    const auto set = make_ref<TypeSet>(std::move(name), definition);
    definition->belong_to(*set);
    return set;
  }
  const bool is_body =
      expression.kind == ast::NodeKind::HashLiteral || expression.kind == ast::NodeKind::ResourceDefaults;
  if (const ast::Node* body = is_body ? &expression : bracketed_by("Object", expression)) {
    return make_ref<ObjectType>(std::move(name), make_ref<ObjectDefinition>(*body, scope));
  }
  return make_ref<AliasType>(std::move(name),
                             [&expression, scope] { return ConstantEvaluator(scope).type(expression); });
}

}  // namespace

TypeRef parse_type(std::string_view text, TypeResolver* resolver) {
  if (TypeRef type = types::core(text); type && is_upper(text[0])) return type;
  // Puppet has this type built in, and so accepts it although it is not valid.
  if (text == "Array[1]") return types::sized(Sort::Array, {types::plain(Sort::Any)}, types::Size{1});
  try {
    const ast::Program program = ast::parse_expression(text);
    TypeRef type = evaluate_type(*program.body, resolver);
    release_source(program.file);
    return type;
  } catch (const Error& error) {
    // A location within the string would hide that of the code which asked.
    throw Error("type-expression", "cannot read '{}' as a type: {}", text, error.message());
  }
}

TypeRef evaluate_type(const ast::Node& expression, TypeResolver* resolver) {
  return ConstantEvaluator({resolver}).type(expression);
}

TypeRef define_type(const ast::TypeAlias& definition, TypeResolver* resolver) {
  return define_type(without_prefix(definition.name, "::"), *definition.type, resolver);
}

TypeRef define_type(std::string_view name, const ast::Node& expression, TypeResolver* resolver) {
  return define_in(std::string(name), expression, {resolver});
}

}  // namespace bunraku
