// The types that exist before any code is loaded. Each is made on first use and never freed.

#include <array>

#include "support/text.h"
#include "value/object.h"
#include "value/types/alias.h"
#include "value/types/shape.h"
#include "value/types/type_set.h"

namespace bunraku::types {
namespace {

constexpr size_t kSortCount = static_cast<size_t>(Sort::Alias) + 1;

TypeRef make_plain(Sort sort) {
  switch (sort) {
    case Sort::Array: return array_of(plain(Sort::Any));
    case Sort::Hash: return hash_of(plain(Sort::Any), plain(Sort::Any));
    case Sort::Sensitive: return make(sort, {.types = {plain(Sort::Any)}});
    case Sort::Reference: return unresolved("UnresolvedReference");
    case Sort::Object: return make_ref<ObjectType>("", Ref<const LazyDefinition>());
    case Sort::TypeSet: return make_ref<TypeSet>("DefaultTypeSet", Ref<const LazyDefinition>());
    case Sort::Alias: return make_ref<AliasType>("UnresolvedAlias", [] { return plain(Sort::Reference); });
    default: return make(sort, {});
  }
}

TypeRef optional(TypeRef type) { return wrap(Sort::Optional, std::move(type)); }

TypeRef data_definition() {
  return variant({plain(Sort::ScalarData), plain(Sort::Undef), hash_of(plain(Sort::String), data()), array_of(data())});
}

TypeRef rich_data_definition() {
  return variant({plain(Sort::Scalar), plain(Sort::SemVerRange), plain(Sort::Binary), plain(Sort::Sensitive),
                  plain(Sort::Type), plain(Sort::TypeSet), plain(Sort::Uri), plain(Sort::Object), plain(Sort::Undef),
                  plain(Sort::Default), hash_of(core("RichDataKey"), rich_data()), array_of(rich_data())});
}

Value with_default(TypeRef type) { return Value::hash({{"type", optional(std::move(type))}, {"value", {}}}); }

TypeRef deferred_definition() {
  Hash attributes{{"name", pattern(R"(\A[$]?[a-z][a-z0-9_]*(?:::[a-z][a-z0-9_]*)*\z)")},
                  {"arguments", with_default(plain(Sort::Array))}};
  return ObjectType::define("Deferred", Value::hash({{"attributes", Value::hash(std::move(attributes))}}));
}

/// Its one function, `message`, gives the attribute `msg`.
class ErrorImplementation final : public ObjectImplementation {
 public:
  Value create_peer(const ObjectType& /*type*/, const Array& /*attributes*/) const override { return {}; }
  Value call(const Object& self, std::string_view name, std::span<const Value> /*arguments*/,
             const MethodBlock* /*block*/) const override {
    return self.get(name == "message" ? "msg" : name);
  }
  std::optional<std::string> to_string(const Object& /*self*/) const override { return std::nullopt; }
};

TypeRef error_definition() {
  const TypeRef text = non_empty_string();
  const TypeRef option =
      optional(variant({plain(Sort::String), plain(Sort::Regexp), type_of_sort(Sort::Enum), type_of_sort(Sort::Pattern),
                        type_of_sort(Sort::NotUndef), type_of_sort(Sort::Undef)}));
  Hash attributes{{"msg", text},
                  {"kind", with_default(text)},
                  {"details", with_default(hash_of(text, data()))},
                  {"issue_code", with_default(text)}};
  Hash definition{{"type_parameters", Value::hash({{"kind", option}, {"issue_code", option}})},
                  {"attributes", Value::hash(std::move(attributes))},
                  {"functions", Value::hash({{"message", callable({}, 0, 0, text)}})}};
  const auto type = ObjectType::define("Error", Value::hash(std::move(definition)));
  type->implement(make_ref<ErrorImplementation>());
  return type;
}

TypeRef ruby_method_definition() {
  Hash attributes{{"body", plain(Sort::String)}, {"parameters", with_default(non_empty_string())}};
  return ObjectType::define(
      "RubyMethod", Value::hash({{"parent", core("Annotation")}, {"attributes", Value::hash(std::move(attributes))}}));
}

TypeRef qualified_name() { return pattern(R"(\A[A-Z][\w]*(?:::[A-Z][\w]*)*\z)"); }

struct NamedType {
  std::string_view name;
  Sort sort;  ///< Alias or Object.
  /// What an alias stands for, or the Object type itself. Null for an Object type without members.
  TypeRef (*definition)();
};

constexpr NamedType kNamedTypes[] = {
    {"Data", Sort::Alias, data_definition},
    {"RichData", Sort::Alias, rich_data_definition},
    {"RichDataKey", Sort::Alias, [] { return variant({plain(Sort::String), plain(Sort::Numeric)}); }},
    {"Deferred", Sort::Object, deferred_definition},
    {"Error", Sort::Object, error_definition},
    {"Annotation", Sort::Object, nullptr},
    {"RubyMethod", Sort::Object, ruby_method_definition},
    {"Pcore", Sort::Object, nullptr},
    {"Pcore::MemberName", Sort::Alias, [] { return pattern(R"(\A[a-z_]\w*\z)"); }},
    {"Pcore::SimpleTypeName", Sort::Alias, [] { return pattern(R"(\A[A-Z]\w*\z)"); }},
    {"Pcore::TypeName", Sort::Alias, qualified_name},
    {"Pcore::QRef", Sort::Alias, qualified_name},
    {"Puppet::LookupKey", Sort::Alias, [] { return core("RichDataKey"); }},
    {"Puppet::LookupValue", Sort::Alias, [] { return rich_data(); }},
    {"Puppet::LookupContext", Sort::Object, nullptr},
};

TypeRef make_named(const NamedType& named) {
  std::string name(named.name);
  if (named.sort == Sort::Alias) return make_ref<AliasType>(std::move(name), named.definition);
  if (named.definition != nullptr) return named.definition();
  return make_ref<ObjectType>(std::move(name), Ref<const LazyDefinition>());
}

const TypeRef* find_named(std::string_view name) {
  static auto& made = *new std::array<TypeRef, std::size(kNamedTypes)>();
  for (size_t i = 0; i < made.size(); ++i) {
    if (!equals_ignoring_case(name, kNamedTypes[i].name)) continue;
    if (!made[i]) made[i] = make_named(kNamedTypes[i]);
    return &made[i];
  }
  return nullptr;
}

/// Unit has no name in the language.
std::string_view keyword_of(Sort sort) { return sort == Sort::Unit ? "" : sort_name(sort); }

}  // namespace

const TypeRef& plain(Sort sort) {
  static auto& made = *new std::array<TypeRef, kSortCount>();
  TypeRef& type = made[static_cast<size_t>(sort)];
  if (!type) type = make_plain(sort);
  return type;
}

const TypeRef& data() {
  static const TypeRef& type = *find_named("Data");
  return type;
}

const TypeRef& rich_data() {
  static const TypeRef& type = *find_named("RichData");
  return type;
}

const ObjectType& deferred() { return static_cast<const ObjectType&>(**find_named("Deferred")); }

const ObjectType& error() { return static_cast<const ObjectType&>(**find_named("Error")); }

TypeRef core(std::string_view name) {
  name = without_prefix(name, "::");
  if (name.empty()) return {};
  for (size_t i = 0; i < kSortCount; ++i) {
    const auto sort = static_cast<Sort>(i);
    if (equals_ignoring_case(name, keyword_of(sort))) return plain(sort);
  }
  const TypeRef* named = find_named(name);
  return named != nullptr ? *named : TypeRef();
}

std::vector<std::string> core_names() {
  std::vector<std::string> names;
  for (size_t i = 0; i < kSortCount; ++i) {
    const std::string_view name = keyword_of(static_cast<Sort>(i));
    if (!name.empty()) names.emplace_back(name);
  }
  for (const NamedType& named : kNamedTypes) names.emplace_back(named.name);
  return names;
}

}  // namespace bunraku::types
