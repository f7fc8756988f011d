// What Ruby may ask of the current run: its catalog, and native resources.

#include "ruby/agent/bridge.h"
#include "ruby/agent/resources.h"
#include "ruby/callbacks.h"
#include "support/error.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/sensitive.h"

namespace bunraku::ruby {
namespace {

using engine::Resource;

engine::Run& current_run() { return Bridge::current().run(); }
Resource& resource_at(CallbackArguments given, size_t position = 0) {
  return Bridge::current().resource(given[position]);
}
Value id_of(Resource* resource) { return Bridge::current().identify(resource); }

engine::ResourceType& type_named(std::string_view name) {
  engine::ResourceType* type = current_run().find_type(name);
  if (type == nullptr) throw Error("unknown-type", "no module has a file lib/puppet/type/{}.rb", name);
  return *type;
}

/// From a type, a title and a hash of parameters, starting at `first`.
CatalogResource declaration_from(CallbackArguments given, size_t first) {
  CatalogResource declaration{.type = Symbol(capitalize_segments(given.string(first))),
                              .title = std::string(given.string(first + 1)),
                              .kind = ResourceKind::CompilableType};
  for (const auto& [name, value] : given.hash(first + 2)) declaration.set(Symbol(ruby_to_s(name)), value);
  return declaration;
}

/// The last argument names the sensitive parameters.
Value create_resource(CallbackArguments given) {
  CatalogResource declaration = declaration_from(given, 0);
  for (auto& [name, value] : declaration.parameters) {
    if (contains(given.array(3), name.view())) value = Value::make<Sensitive>(value);
  }
  return id_of(&current_run().create(std::move(declaration)));
}

/// An adapter, a declaration, tags, and whether the resource is being purged.
Value adopt_resource(CallbackArguments given) {
  auto* type = dynamic_cast<RubyType*>(&type_named(given.string(1)));
  if (type == nullptr) throw Error("type-native", "a module cannot replace the native type '{}'", given.string(1));
  Resource& resource = current_run().adopt(type->wrap(declaration_from(given, 1), given[0]));
  for (const Value& tag : given.array(4)) resource.add_tag(ruby_to_s(tag));
  resource.add_tag(type->schema().name);
  if (given[5].truthy()) resource.mark_purging();
  return id_of(&resource);
}

Value name_provider(CallbackArguments given) {
  Resource& resource = resource_at(given);
  if (resource.provider() == nullptr) resource.suitable();
  return resource.provider() != nullptr ? Value::string(resource.provider()->name()) : Value();
}

/// For what needs the whole of a resource.
Resource& resolved_resource(CallbackArguments given) {
  Resource& resource = resource_at(given);
  resource.resolve_all();
  return resource;
}

Value get_attribute(CallbackArguments given) {
  Resource& resource = resource_at(given);
  resource.resolve(given.string(1));
  return resource.get(given.string(1)).fresh_copy();
}

/// The value of a late parameter, and whether it is sensitive.
Value fetch_late_value(CallbackArguments given) {
  Resource& resource = resource_at(given);
  const std::string_view name = given.string(1);
  if (resource.late_parameters() != nullptr) resource.late_parameters()->resolve(name);
  return Value::array({resource.declared(name).fresh_copy(), Value::boolean(resource.is_sensitive(name))});
}

/// Given an attribute's name, and why its type rejects it.
void reject_late_value(CallbackArguments given) {
  const Error cause("parameter-invalid", "{}", given.string(2));
  const engine::LateParameters* late = resource_at(given).late_parameters();
  if (late == nullptr) throw Error(cause);
  late->fail(Symbol(given.string(1)), cause);
}

Value read_resource(CallbackArguments given) {
  Resource& resource = resolved_resource(given);
  resource.suitable();
  Hash state;
  for (const auto& property : resource.read().properties) state.set(property->name().view(), property->current());
  return Value::hash(std::move(state));
}

/// Whether the named property differs from what was declared. With `sync`, it is then changed.
bool compare_property(CallbackArguments given, bool sync) {
  Resource& resource = resolved_resource(given);
  resource.suitable();
  for (const auto& property : resource.read().properties) {
    if (property->name() != given.string(1) || property->in_sync()) continue;
    if (sync) {
      current_run().count_change();
      property->sync();
      resource.flush();
    }
    return true;
  }
  return false;
}

void log_for_resource(CallbackArguments given) {
  const log::Level level = log::parse_level(given.string(1)).value_or(log::Level::Notice);
  resource_at(given).log(level, std::string(given.string(2)), given.string(3));
}

Value describe_catalog(CallbackArguments /*given*/) {
  const Catalog& catalog = current_run().catalog();
  return Value::hash({{"name", Value::string(catalog.name)},
                      {"version", catalog.version},
                      {"environment", Value::string(catalog.environment)},
                      {"classes", Value::strings(catalog.classes)},
                      {"tags", symbol_names(catalog.tags)},
                      {"catalog_uuid", Value::string(catalog.uuid)},
                      {"code_id", Value::string_or_undef(catalog.code_id)}});
}

/// Given a run's serial and how many of its resources Ruby knows: this run's serial, how many of those still count,
/// and the number, type and title of each further one.
Value list_new_resources(CallbackArguments given) {
  const Value serial = Value::integer(Bridge::current().serial());
  const int64_t known = given[0] == serial ? given.integer(1) : 0;
  const std::vector<Resource*>& resources = current_run().resources();
  Array rows;
  for (auto position = static_cast<size_t>(known); position < resources.size(); ++position) {
    Resource* resource = resources[position];
    rows.push_back(id_of(resource));
    rows.push_back(Value::string(resource->declaration().type));
    rows.push_back(Value::string(resource->title()));
  }
  return Value::array({serial, Value::integer(known), Value::array(std::move(rows))});
}

Value find_in_catalog(CallbackArguments given) {
  engine::Run& run = current_run();
  return id_of(given[1].is_undef() ? run.find(given.string(0)) : run.find(given.string(0), given.string(1)));
}

void add_graph_edge(CallbackArguments given) {
  current_run().add_edge(resource_at(given), resource_at(given, 1), given[2].truthy());
}

Value identity_of(CallbackArguments given) {
  const Resource& resource = resource_at(given);
  return Value::array({Value::string(resource.declaration().type), Value::string(resource.title())});
}

constexpr NamedCallback kRunCallbacks[] = {
    {"resource_create", create_resource},
    {"resource_adopt", adopt_resource},
    {"resource_identity", identity_of},
    {"resource_path", [](CallbackArguments given) { return Value::string(resource_at(given).path()); }},
    {"resource_origin", [](CallbackArguments given) { return file_and_line(resource_at(given).location()); }},
    {"resource_container", [](CallbackArguments given) { return id_of(resource_at(given).container()); }},
    {"resource_declared", [](CallbackArguments given) { return parameters_of(resolved_resource(given)); }},
    {"resource_get", get_attribute},
    {"resource_late_value", fetch_late_value},
    {"resource_reject_late_value", reject_late_value},
    {"resource_set", [](CallbackArguments given) { resource_at(given).set(given.string(1), given[2]); }},
    {"resource_tag_names", [](CallbackArguments given) { return symbol_names(resource_at(given).tags()); }},
    {"resource_tag", [](CallbackArguments given) { resource_at(given).add_tag(given.string(1)); }},
    {"resource_noop", [](CallbackArguments given) { return Value::boolean(resource_at(given).noop()); }},
    {"resource_provider", name_provider},
    {"resource_read", read_resource},
    {"resource_out_of_sync", [](CallbackArguments given) { return Value::boolean(compare_property(given, false)); }},
    {"resource_sync", [](CallbackArguments given) { return Value::boolean(compare_property(given, true)); }},
    {"resource_refresh", [](CallbackArguments given) { resolved_resource(given).refresh(); }},
    {"resource_log", log_for_resource},
    {"type_instances",
     [](CallbackArguments given) { return Bridge::current().identify(type_named(given.string(0)).instances()); }},
    {"catalog_header", describe_catalog},
    {"catalog_resources", list_new_resources},
    {"catalog_find", find_in_catalog},
    {"catalog_add", [](CallbackArguments given) { current_run().add(resource_at(given)); }},
    {"catalog_alias", [](CallbackArguments given) { current_run().add_alias(resource_at(given), given.string(1)); }},
    {"catalog_add_edge", add_graph_edge},
};

}  // namespace

void define_run_callbacks() { define_callbacks(kRunCallbacks); }

}  // namespace bunraku::ruby
