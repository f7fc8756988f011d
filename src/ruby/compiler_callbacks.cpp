#include "catalog/schema.h"
#include "compiler/compiler.h"
#include "ruby/backends.h"
#include "ruby/callbacks.h"
#include "ruby/data_types.h"
#include "ruby/editing_callbacks.h"
#include "ruby/runtime.h"
#include "ruby/session.h"
#include "ruby/vm.h"
#include "support/input_log.h"
#include "value/nested.h"
#include "value/ruby_method.h"

namespace bunraku::ruby {
namespace {

Compiler& current_compiler() { return Session::current().compiler(); }
Scope& scope_in(CallbackArguments given) { return Session::current().scope(given[0]); }
Declaration& resource_in(CallbackArguments given) { return Session::current().resource(given[0]); }

Value identify_scope(Scope* scope) { return scope != nullptr ? Session::current().identify(*scope) : Value(); }

Value identify_resource(const Declaration* resource) {
  return resource != nullptr ? Session::current().identify(*resource) : Value();
}

/// The sort, name, module, location and parent, as Puppet::Resource::Type takes them.
Value describe_definition(const Definition* definition) {
  if (definition == nullptr) return {};
  const bool is_class = definition->sort == Definition::Sort::Class;
  const std::string_view other = definition->sort == Definition::Sort::Node ? "node" : "definition";
  return Value::array({Value::string(is_class ? "hostclass" : other), Value::string(definition->name),
                       definition->module ? Value::string(*definition->module) : Value(),
                       file_and_line(definition->location), Value::string_or_undef(definition->parent.view())});
}

/// Whether it is a class, and its name. Gives whether each parameter has a default.
Value list_definition_parameters(CallbackArguments given) {
  Loader& loader = current_compiler().loader();
  const ResourceSpec* spec = given[0].truthy() ? nullptr : loader.find_resource_type(given.string(1));
  const Definition* definition = spec != nullptr ? spec->definition : nullptr;
  if (given[0].truthy()) definition = loader.find_class(given.string(1));
  Hash parameters;
  for (const ast::Parameter& parameter : definition != nullptr ? definition->parameters : ast::Parameters())
    parameters.set(parameter.name.view(), Value::boolean(parameter.default_value != nullptr));
  return Value::hash(std::move(parameters));
}

Value find_resource_spec(CallbackArguments given) {
  const ResourceSpec* spec = current_compiler().loader().find_resource_type(given.string(0));
  if (spec == nullptr || spec->schema == nullptr)
    return describe_definition(spec != nullptr ? spec->definition : nullptr);
  return Value::array({Value::string("builtin"), Value::string(spec->schema->name), Value(), Value::array()});
}

/// The scope, the name, and what to give if it is not set.
Value read_variable(CallbackArguments given) {
  const Value* value = scope_in(given).find_variable(given.string(1));
  return value != nullptr ? *value : given[2];
}

Value list_defaults(CallbackArguments given) {
  Hash defaults;
  scope_in(given).each_default(Symbol(given.string(1)), [&](const AttributeValue& attribute) {
    defaults.set(attribute.name.view(), attribute.value);
  });
  return Value::hash(std::move(defaults));
}

Value list_own_variables(CallbackArguments given) {
  Hash variables;
  for (const Scope::Frame* frame = &scope_in(given).frame(); frame != nullptr; frame = frame->outer) {
    for (const auto& [name, value] : frame->variables) {
      if (!variables.contains(name.view())) variables.set(name.view(), value);
    }
  }
  return Value::hash(std::move(variables));
}

/// The scope, the function's name, its arguments and its block.
Value call_puppet_function(CallbackArguments given) {
  const InputLog::ForRuby for_ruby(true);
  const auto block = block_from_ruby(given[3]);
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): Ruby may change the array during the call.
  const Array arguments = given.array(2);
  return scope_in(given).call(given.string(1), arguments, block.get(), Session::current().call_location());
}

Value call_lambda(CallbackArguments given) { return Session::current().block(given[0]).call(given.array(1)); }

Value list_call_stack(CallbackArguments /*given*/) {
  return Session::active() != nullptr ? array_from(Session::active()->call_stack(), file_and_line) : Value::array();
}

Value describe_resource(CallbackArguments given) {
  const Declaration& resource = resource_in(given);
  return Value::array({Value::string(resource.type()), Value::string(resource.title())});
}

Value list_resource_parameters(CallbackArguments given) {
  Hash parameters;
  for (const auto& [name, value] : resource_in(given).parameters()) parameters.set(name.view(), value);
  return Value::hash(std::move(parameters));
}

void set_resource_parameter(CallbackArguments given) {
  resource_in(given).set(Symbol(given.string(1)), to_attribute_value(given[2]));
}

Value list_resources(CallbackArguments /*given*/) {
  Array ids;
  for (const auto& resource : current_compiler().resources().all()) {
    if (!resource->detached) ids.push_back(identify_resource(resource.get()));
  }
  return Value::array(std::move(ids));
}

constexpr NamedCallback kCompilerCallbacks[] = {
    {"node_name", [](CallbackArguments) { return Value::string(current_compiler().node().name); }},
    {"node_parameters", [](CallbackArguments) { return Value::hash(current_compiler().node().parameters); }},
    {"classes", [](CallbackArguments) { return Value::strings(current_compiler().classes()); }},
    {"catalog_tags", [](CallbackArguments) { return symbol_names(current_compiler().tags().list()); }},
    {"call_stack", list_call_stack},
    {"legacy_fact_hint",
     [](CallbackArguments given) {
       const auto hint = current_compiler().hint_for_legacy_fact(given.string(0), FactSyntax::Erb);
       return hint ? Value::string(*hint) : Value();
     }},

    {"top_scope", [](CallbackArguments) { return identify_scope(&current_compiler().top_scope()); }},
    {"class_scope",
     [](CallbackArguments given) { return identify_scope(current_compiler().class_scope(Symbol(given.string(0)))); }},
    {"global_scope", [](CallbackArguments given) { return identify_scope(&scope_in(given).global()); }},
    {"parent_scope", [](CallbackArguments given) { return identify_scope(scope_in(given).declarer()); }},
    {"scope_label", [](CallbackArguments given) { return Value::string(scope_in(given).label()); }},
    {"scope_source", [](CallbackArguments given) { return describe_definition(&scope_in(given).source()); }},
    {"scope_resource", [](CallbackArguments given) { return identify_resource(&scope_in(given).resource()); }},
    {"variable", read_variable},
    {"variable?", [](CallbackArguments given) { return Value::boolean(scope_in(given).exists(given.string(1))); }},
    {"variables", [](CallbackArguments given) { return Value::hash(scope_in(given).to_hash()); }},
    {"own_variables", list_own_variables},
    {"defaults", list_defaults},
    {"assign", [](CallbackArguments given) { scope_in(given).assign(Symbol(given.string(1)), given[2]); }},

    {"call_function", call_puppet_function},
    {"call_lambda", call_lambda},
    {"function?",
     [](CallbackArguments given) {
       return Value::boolean(current_compiler().loader().find_function(given.string(0)) != nullptr);
     }},
    {"find_class",
     [](CallbackArguments given) {
       return describe_definition(current_compiler().loader().find_class(given.string(0)));
     }},
    {"find_resource_type", find_resource_spec},
    {"definition_parameters", list_definition_parameters},

    {"resources", list_resources},
    {"find_resource",
     [](CallbackArguments given) {
       return identify_resource(current_compiler().resources().find(given.string(0), given.string(1)));
     }},
    {"describe_resource", describe_resource},
    {"resource_location", [](CallbackArguments given) { return file_and_line(resource_in(given).location); }},
    {"resource_scope", [](CallbackArguments given) { return identify_scope(resource_in(given).scope); }},
    {"resource_virtual?", [](CallbackArguments given) { return Value::boolean(resource_in(given).is_virtual); }},
    {"resource_exported?", [](CallbackArguments given) { return Value::boolean(resource_in(given).exported); }},
    {"resource_evaluated?", [](CallbackArguments given) { return Value::boolean(resource_in(given).evaluated); }},
    {"resource_parameter", [](CallbackArguments given) { return resource_in(given).get(Symbol(given.string(1))); }},
    {"resource_parameters", list_resource_parameters},
    {"set_resource_parameter", set_resource_parameter},
    {"resource_tags", [](CallbackArguments given) { return symbol_names(resource_in(given).tags.list()); }},
    {"tag_resource", [](CallbackArguments given) { resource_in(given).tags.add(given[1]); }},
};

}  // namespace

void define_compiler_callbacks() {
  define_callbacks(kCompilerCallbacks);
  // Raw, since every template and 3.x function asks.
  define_raw_callback("compile_number", [](std::span<const RubyHandle>) {
    return Session::active() != nullptr ? plugin().new_integer(Session::active()->number()) : plugin().nil;
  });
  ruby_method_caller() = call_ruby_method;
  define_backend_callbacks();
  define_editing_callbacks();
}

}  // namespace bunraku::ruby
