// Built-ins that declare classes and resources, or ask about them.

#include <algorithm>

#include "compiler/call.h"
#include "compiler/collectors.h"
#include "compiler/compiler.h"
#include "compiler/names.h"
#include "compiler/provenance.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"
#include "support/unicode.h"
#include "value/display.h"

namespace bunraku {
namespace {

std::string class_name_from(const Value& value) {
  if (value.is_string() && !value.as_string().empty()) return canonical_name(value.as_string());
  const Type* type = value.get_if<Type>();
  if (type != nullptr && type->is_reference() && type->resource_type() == "Class")
    return canonical_name(type->title().as_string());
  const std::string found = type != nullptr     ? type->to_source()
                            : value.is_string() ? "an empty String"
                                                : a_type_label(value);
  throw Error("bad-class-name", "expected the name of a class, got {}", found);
}

/// Includes the classes that the call names, lets `relate` tie each to the caller, and gives their references.
Value include_and(Call& call, FunctionRef<void(Declaration& caller, Declaration& included)> relate) {
  const std::vector<std::string> class_names = strings_of(flatten(call.arguments), class_name_from);
  Array references;
  for (Declaration* included : call.compiler().include(call.scope, class_names, call.location)) {
    relate(call.scope.resource(), *included);
    references.push_back(included->as_value());
  }
  return Value::array(std::move(references));
}

Value include_classes(Call& call) {
  return include_and(call, [](Declaration&, Declaration&) {});
}

Value contain_classes(Call& call) {
  return include_and(call, [](Declaration& caller, Declaration& included) {
    if (!contains(caller.members, &included)) caller.members.push_back(&included);
  });
}

Value require_classes(Call& call) {
  return include_and(call, [&](Declaration& caller, Declaration& included) {
    Array required = flatten(caller.get(names().require));
    std::erase(required, Value());
    required.push_back(to_attribute_value(included.as_value()));
    tell_origin(caller, {.name = names().require, .value = required.back(), .location = call.location, .appends = true},
                AttributeOrigin::RequireFunction);
    caller.set(names().require, Value::array(std::move(required)));
  });
}

Value realize_resources(Call& call) {
  call.compiler().collectors().realize(to_attribute_value(Value::array(flatten(call.arguments))).as_array(),
                                       call.location);
  return {};
}

Value add_tags(Call& call) {
  for (const Value& tag : call.arguments) call.scope.resource().tags.add(tag.is_undef() ? Value::string("") : tag);
  return {};
}

Value has_tags(Call& call) {
  return Value::boolean(std::ranges::all_of(call.arguments, [&](const Value& argument) {
    const Symbol tag(unicode::downcase(ruby_to_s(argument)));
    return call.scope.resource().has_tag(tag) || call.compiler().tags().contains(tag);
  }));
}

Value create_from_hash(Call& call) {
  const std::string_view type = call.string(0);
  const size_t marks = type.starts_with("@@") ? 2 : type.starts_with('@') ? 1 : 0;
  Compiler::Request request{
      .type = type.substr(marks), .location = call.location, .is_virtual = marks > 0, .exported = marks == 2};
  const Value instances = to_attribute_value(call.arg(1));
  const Value defaults = call.size() > 2 ? to_attribute_value(call.arg(2)) : Value::hash();
  for (const auto& [titles, given] : instances.as_hash()) {
    if (!given.is_hash()) {
      throw Error(errors::kBadArguments, "create_resources(): the attributes of '{}' must be a Hash, not {}",
                  display(titles), a_type_label(given));
    }
    Hash attributes = defaults.as_hash();
    for (const auto& [name, value] : given.as_hash()) attributes.set(name, value);
    request.attributes.clear();
    for (const auto& [name, value] : attributes)
      request.attributes.push_back({attribute_name(name), value, &call.scope.source()});
    for (const Value& title : flatten(titles)) {
      if (title.is_undef()) throw Error("bad-title", "create_resources(): a title cannot be undef");
      call.compiler().declare(call.scope, request, title);
    }
  }
  return {};
}

bool is_name_defined(std::string_view name, Scope& scope) {
  if (name.size() > 1 && name.starts_with('$')) return scope.exists(name.substr(1));
  Loader& loader = scope.compiler().loader();
  return !name.empty() &&
         (name == "main" || loader.find_resource_type(name) != nullptr || loader.find_class(name) != nullptr);
}

bool is_type_defined(const Type& given, Compiler& compiler) {
  const bool asks_for_definition = given.is(Sort::Type) && given.inner() != nullptr;
  const Type& type = asks_for_definition ? *given.inner() : given;
  const bool is_class = type.is(Sort::Class);
  if (is_class ? !type.is_reference() : !type.is(Sort::Resource) || type.resource_type().empty()) {
    throw Error(errors::kBadArguments, "defined() cannot tell whether {} is defined: name one type or class",
                type.to_source());
  }
  if (is_class && asks_for_definition) return compiler.loader().find_class(type.title().as_string()) != nullptr;
  // Puppet never finds a class by a reference that has been a parameter's value, nor a node by any.
  if ((type.is_plain_reference() && type.resource_type() == "Class") || type.resource_type() == "Node") return false;
  if (!type.is_reference()) return compiler.loader().find_resource_type(type.resource_type()) != nullptr;
  return compiler.resources().find(type.resource_type(), type.title().as_string()) != nullptr;
}

Value any_is_defined(Call& call) {
  return Value::boolean(std::ranges::any_of(call.arguments, [&](const Value& argument) {
    return argument.is_string() ? is_name_defined(argument.as_string(), call.scope)
                                : is_type_defined(argument.as<Type>(), call.compiler());
  }));
}

constexpr Builtin kCatalogBuiltins[] = {
    {"contain", "Any +$names", contain_classes, "Includes classes, and makes them part of the calling one."},
    {"create_resources", "String $type, Hash $resources, Hash $defaults?", create_from_hash,
     "Declares resources from a hash."},
    {"defined", "Variant[String, Type[CatalogEntry], Type[Type[CatalogEntry]]] +$things", any_is_defined,
     "Whether any of these classes, types, resources or variables exists."},
    {"include", "Any +$names", include_classes, "Declares classes that are not yet declared."},
    {"realize", "Any +$references", realize_resources, "Makes virtual resources real."},
    {"require", "Any +$names", require_classes, "Includes classes, and makes the calling one depend on them."},
    {"tag", "Any +$tags", add_tags, "Tags the calling class or resource, and what it holds."},
    {"tagged", "Any +$tags", has_tags, "Whether the calling class or the catalog has all of these tags."},
};

}  // namespace

std::span<const Builtin> catalog_builtins() { return kCatalogBuiltins; }

}  // namespace bunraku
