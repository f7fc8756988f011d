#include "compiler/evaluation/parameters.h"

#include <algorithm>

#include "catalog/schema.h"
#include "compiler/compiler.h"
#include "compiler/evaluation/evaluator.h"
#include "compiler/function.h"
#include "compiler/hiera_access.h"
#include "compiler/names.h"
#include "compiler/provenance.h"
#include "compiler/ruby_host.h"
#include "compiler/wording/arguments.h"
#include "hiera/undef_symbol.h"
#include "support/error.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/scoped_value.h"
#include "support/text.h"
#include "value/display.h"
#include "value/object.h"
#include "value/types/named_argument.h"

namespace bunraku {
namespace {

Value evaluate_default(const ast::Parameter& parameter, Scope& scope) {
  const Scope::MatchGuard guard(scope);
  try {
    return evaluate(*parameter.default_value, scope);
  } catch (Error& error) {
    error.note(fmt::format("in the default of ${}", parameter.name), parameter.location);
    throw;
  }
}

void define_parameter(Scope& scope, Symbol name, Value value) {
  if (is_reserved_variable(name)) {
    throw Error("reserved-variable", "a parameter cannot have the reserved name '${}'", name);
  }
  scope.define(name, std::move(value));
}

Value collect_rest(const ast::Parameter& parameter, Arguments rest, Scope& scope) {
  const bool none_given = rest.empty() || (rest.size() == 1 && rest[0].is_undef());
  if (!none_given || parameter.default_value == nullptr) return Value::array({rest.begin(), rest.end()});
  Value value = evaluate_default(parameter, scope);
  return value.is_array() ? value : Value::array({value});
}

/// A Deferred stands for what its function will return. Nothing is wrong if that may be a `type`.
std::optional<std::string> deferred_mismatch(const Type& type, const Object& deferred, Scope& scope) {
  const Value name = deferred.get("name");
  if (type.assignable(types::deferred())) return std::nullopt;
  const Function* function = scope.compiler().loader().find_function(name.as_string());
  const TypeRef result = function != nullptr ? function->return_type() : TypeRef();
  if (!result) {
    log::warning_once(
        fmt::format("deferred {}", name.as_string()),
        fmt::format("the deferred function {} declares no return type, so its result cannot be checked while compiling",
                    name.as_string()));
    return std::nullopt;
  }
  if (generalize(type)->assignable(*generalize(*result))) return std::nullopt;
  return fmt::format("expects {}, got a Deferred that returns {}", type.to_source(), result->to_source());
}

Error wrong_type(std::string_view subject, const ast::Parameter& parameter, std::string_view mismatch) {
  return Error("wrong-parameter-type", "{}: parameter '{}' {}", subject, parameter.name, mismatch)
      .note("the parameter is declared here", parameter.location);
}

/// Why the value given by name does not suit the parameter, if it does not.
std::optional<std::string> named_mismatch(const ast::Parameter& parameter, const Value& value, Scope& scope) {
  if (parameter.type == nullptr) return std::nullopt;
  const TypeRef type = evaluate_declared_type(*parameter.type, scope);
  if (const Object* deferred = as_deferred(value)) return deferred_mismatch(*type, *deferred, scope);
  if (takes_named_argument(*type, value)) return std::nullopt;
  return describe_mismatch(*type, value);
}

Error missing_value(std::string_view subject, const ast::Parameter& parameter) {
  return Error("missing-parameter", "{}: expects a value for parameter '{}'", subject, parameter.name)
      .note("the parameter is declared here", parameter.location);
}

std::string hiera_key(const Definition& definition, const ast::Parameter& parameter) {
  return definition.name.str().append("::").append(parameter.name.view());
}

/// Returns the parameters that the data has set to `:undef`, which take no default.
std::vector<Symbol> look_up_parameters(Declaration& resource, Scope& scope) {
  std::vector<Symbol> cleared;
  const Definition& definition = *resource.definition();
  for (const ast::Parameter& parameter : definition.parameters) {
    if (!resource.get(parameter.name).is_undef()) continue;
    auto found = lookup_class_parameter(scope, hiera_key(definition, parameter));
    // An undef in the data satisfies a required parameter, but does not displace a default.
    if (!found || (found->is_undef() && parameter.default_value != nullptr)) continue;
    if (hiera::is_undef_symbol(*found)) cleared.push_back(parameter.name);
    Value value = hiera::without_undef_symbols(std::move(*found));
    tell_origin(resource, {.name = parameter.name, .value = value}, AttributeOrigin::Data);
    resource.set(parameter.name, std::move(value));
  }
  return cleared;
}

void define_module_names(const Definition& definition, Scope& scope) {
  if (definition.module) scope.define(names().module_name, Value::string(*definition.module));
  const Scope* caller = scope.declarer();
  if (caller != nullptr && caller->source().module)
    scope.define(names().caller_module_name, Value::string(*caller->source().module));
}

void define_title_and_name(const Declaration& resource, Scope& scope) {
  Value title = resource.odd_title;
  if (title.is_undef()) title = Value::string(resource.is_class() ? ascii_lower(resource.title()) : resource.title());
  const Value& given = resource.get(names().name);
  scope.define(names().title, title);
  if (!given.truthy()) {
    scope.define(names().name, title);
  } else {
    scope.define(names().name, resource.is_class() ? Value::string(ascii_lower(ruby_to_s(given))) : given);
  }
}

void check_attribute_names(const Declaration& resource) {
  for (const auto& [name, attribute] : resource.attributes()) {
    if (resource.accepts(name)) continue;
    Error error = unknown_parameter(resource.reference(), name,
                                    attribute_names_of({resource.type(), resource.schema(), resource.definition()}));
    if (!attribute.location.known()) throw error.at(resource.cause);
    throw error.at(attribute.location).note(fmt::format("{} is declared here", resource.reference()), resource.cause);
  }
}

void check_parameter(const Declaration& resource, const ast::Parameter& parameter) {
  const AttributeValue* given = resource.attributes().find(parameter.name);
  if (given == nullptr) {
    if (parameter.default_value != nullptr) return;
    Error error = missing_value(resource.reference(), parameter);
    if (resource.is_class()) {
      error.note(fmt::format("give it where the class is declared, or set '{}' in Hiera",
                             hiera_key(*resource.definition(), parameter)));
    }
    throw error.at(resource.cause);
  }
  if (const auto mismatch = named_mismatch(parameter, given->value, resource.scope->compiler().top_scope())) {
    throw wrong_type(resource.reference(), parameter, *mismatch).at(resource.cause);
  }
}

}  // namespace

TypeRef evaluate_declared_type(const ast::Node& node, Scope& scope) {
  const Value type = evaluate(node, scope);
  if (!type.is(Kind::Type)) throw Error("not-a-type", "expected a type, got {}", a_type_label(type)).at(node.location);
  return &type.as<Type>();
}

void bind_by_position(std::string_view subject, ast::Parameters parameters, Arguments arguments, Scope& scope) {
  const ScopedValue binding(scope.frame().binding, parameters);
  for (size_t position = 0; position < parameters.size(); ++position) {
    const ast::Parameter& parameter = parameters[position];
    TypeRef type = parameter.type != nullptr ? evaluate_declared_type(*parameter.type, scope) : TypeRef();
    Value value;
    if (parameter.captures_rest) {
      value = collect_rest(parameter, arguments.subspan(std::min(position, arguments.size())), scope);
      // The type is that of each argument, unless it is an Array, which describes them all.
      if (type && !type->is(Sort::Array)) type = types::array_of(type);
    } else if (position < arguments.size()) {
      value = arguments[position];
    } else if (parameter.default_value != nullptr) {
      value = evaluate_default(parameter, scope);
    } else {
      throw Error("missing-parameter", "{}: expects a value for parameter '{}'", subject, parameter.name)
          .at(parameter.location);
    }
    if (type && !type->instance(value)) {
      throw worded(wrong_type(subject, parameter, describe_mismatch(*type, value)), [&] {
        if (position < arguments.size()) return wording::rejected_positional(subject, parameters, arguments, scope);
        return wording::rejected_positional(subject, {&parameter, 1}, {&value, 1}, scope);
      });
    }
    define_parameter(scope, parameter.name, std::move(value));
  }
}

void bind_by_name(std::string_view subject, ast::Parameters parameters, const Hash& arguments, Scope& scope) {
  const ScopedValue binding(scope.frame().binding, parameters);
  const auto in_puppet = [&] { return wording::rejected_template(parameters, arguments, scope); };
  for (const auto& [key, value] : arguments) {
    if (value.is_undef()) continue;
    const Symbol name(key.as_string());
    if (find_parameter(parameters, name) == nullptr)
      throw worded(unknown_parameter(subject, name, strings_of(parameters, &ast::Parameter::name)), in_puppet);
    define_parameter(scope, name, value);
  }
  for (const ast::Parameter& parameter : parameters) {
    const Value* given = arguments.find(parameter.name.view());
    if (given == nullptr && parameter.default_value == nullptr)
      throw worded(missing_value(subject, parameter), in_puppet);
    Value value = given != nullptr ? *given : Value();
    if (value.is_undef() && parameter.default_value != nullptr) value = evaluate_default(parameter, scope);
    if (const auto mismatch = named_mismatch(parameter, value, scope))
      throw worded(wrong_type(subject, parameter, *mismatch), in_puppet);
    define_parameter(scope, parameter.name, std::move(value));
  }
}

void bind_resource(Declaration& resource, Scope& scope) {
  const Definition& definition = *resource.definition();
  scope.frame().variables.reserve(definition.parameters.size() + 8);
  define_module_names(definition, scope);
  const std::vector<Symbol> cleared = resource.is_class() ? look_up_parameters(resource, scope) : std::vector<Symbol>();
  define_title_and_name(resource, scope);

  const ScopedValue binding(scope.frame().binding, definition.parameters);
  for (const auto& [name, attribute] : resource.attributes()) {
    if (name != names().name && name != names().title) define_parameter(scope, name, attribute.value);
  }
  for (const ast::Parameter& parameter : definition.parameters) {
    if (parameter.default_value == nullptr || !resource.get(parameter.name).is_undef()) continue;
    if (contains(cleared, parameter.name)) continue;
    Value value = to_attribute_value(evaluate_default(parameter, scope));
    tell_origin(resource, {.name = parameter.name, .value = value, .location = parameter.location},
                AttributeOrigin::ParameterDefault);
    resource.set(parameter.name, value);
    define_parameter(scope, parameter.name, std::move(value));
  }
  check_attributes(resource);
  resource.checked = true;
}

bool accepts_attribute(const ResourceSpec& spec, Symbol name, RubyHost& ruby) {
  if (spec.schema != nullptr) return spec.schema->accepts(name) || ruby.adds_attribute(spec.schema->name, name);
  // To Ruby, classes and defined resources are of the type `component`, which gets the metaparameters that modules add.
  return spec.definition->parameter_names.contains(name) || name == names().name || is_metaparameter(name) ||
         ruby.adds_attribute("component", name);
}

std::vector<std::string> attribute_names_of(const ResourceSpec& spec) {
  return spec.schema != nullptr ? spec.schema->attribute_names()
                                : strings_of(spec.definition->parameters, &ast::Parameter::name);
}

Error unknown_parameter(std::string_view subject, std::string_view name, const std::vector<std::string>& known) {
  return Error("unknown-parameter", "{}: has no parameter named '{}'", subject, name).suggest(name, known);
}

void check_attributes(const Declaration& resource) {
  if (resource.definition() == nullptr) return check_attribute_names(resource);
  try {
    check_attribute_names(resource);
    for (const ast::Parameter& parameter : resource.definition()->parameters) check_parameter(resource, parameter);
  } catch (Error& error) {
    // A type that could not be evaluated has its exception by now.
    if (uses_puppet_wording() && !attached_exception(error))
      attach_exception(error, wording::rejected_resource(resource));
    throw;
  }
}

}  // namespace bunraku
