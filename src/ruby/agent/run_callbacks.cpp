// What Ruby may ask of the current run: its catalog, and native resources.

#include <memory>
#include <vector>

#include "catalog/dependency_graph.h"
#include "engine/signals.h"
#include "engine/transaction.h"
#include "ruby/agent/bridge.h"
#include "ruby/agent/extensions.h"
#include "ruby/agent/resources.h"
#include "ruby/callbacks.h"
#include "ruby/context.h"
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

/// The same, with a fourth argument that names the sensitive parameters.
CatalogResource declaration_with_secrets(CallbackArguments given) {
  CatalogResource declaration = declaration_from(given, 0);
  for (auto& [name, value] : declaration.parameters) {
    if (contains(given.array(3), name.view())) value = Value::make<Sensitive>(value);
  }
  return declaration;
}

Value create_resource(CallbackArguments given) { return id_of(&current_run().create(declaration_with_secrets(given))); }

/// Applies a list of declarations as a run within the run, and gives its report.
Value apply_catalog(CallbackArguments given) {
  engine::Run& outer = current_run();
  Catalog catalog;
  for (const Value& row : given.array(0)) catalog.add(declaration_with_secrets(CallbackArguments(row.as_array())));
  const std::unique_ptr<engine::Extensions> extensions = make_extensions(used_environment());
  engine::Host host = outer.host();
  host.extensions = extensions.get();
  engine::Run run(std::move(host));
  run.load(std::move(catalog));
  engine::State state;
  engine::Report report;
  outer.count_change();
  engine::apply_resources(run, state, report);
  if (run.cancelled()) outer.cancel();
  return report.to_data();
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

/// For each edge of the graph: the number and role of its source, the same of its target, and whether it refreshes.
/// Undef until the graph is built.
Value list_graph_edges(CallbackArguments /*given*/) {
  engine::Run& run = current_run();
  const DependencyGraph* graph = run.graph();
  if (graph == nullptr) return {};
  Array rows;
  for (const DependencyGraph::Edge& edge : graph->edges()) {
    for (const VertexId end : {edge.source, edge.target}) {
      rows.push_back(id_of(&run[(*graph)[end].resource]));
      rows.push_back(Value::integer(static_cast<int64_t>((*graph)[end].role)));
    }
    rows.push_back(Value::boolean(edge.refresh));
  }
  return Value::array(std::move(rows));
}

/// The number of each container, followed by that of one thing in it.
Value list_containments(CallbackArguments /*given*/) {
  engine::Run& run = current_run();
  Array rows;
  for (const Relationship& containment : run.containments()) {
    rows.insert(rows.end(), {id_of(&run[containment.source]), id_of(&run[containment.target])});
  }
  return Value::array(std::move(rows));
}

Value list_automatic_requirements(CallbackArguments given) {
  Resource& resource = resource_at(given);
  return array_from(resource.automatic_relationships(),
                    [&](const Relationship& relationship) { return id_of(&current_run()[relationship.source]); });
}

/// Outside a run there is nothing to stop, and nothing is remembered for the next.
void cancel_run(CallbackArguments given) {
  if (Bridge::active() != nullptr) current_run().cancel(given[0].truthy());
}

Value is_stopping(CallbackArguments /*given*/) {
  return Value::boolean(engine::stop_requested() || (Bridge::active() != nullptr && current_run().cancelled()));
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
    {"resource_sensitive?",
     [](CallbackArguments given) { return Value::boolean(resource_at(given).is_sensitive(given.string(1))); }},
    {"resource_purging", [](CallbackArguments given) { resource_at(given).mark_purging(); }},
    {"resource_purging?", [](CallbackArguments given) { return Value::boolean(resource_at(given).purging()); }},
    {"resource_autorequires", list_automatic_requirements},
    {"resource_log", log_for_resource},
    {"type_instances",
     [](CallbackArguments given) { return Bridge::current().identify(type_named(given.string(0)).instances()); }},
    {"catalog_header", describe_catalog},
    {"catalog_resources", list_new_resources},
    {"catalog_find", find_in_catalog},
    {"catalog_add", [](CallbackArguments given) { current_run().add(resource_at(given)); }},
    {"catalog_alias", [](CallbackArguments given) { current_run().add_alias(resource_at(given), given.string(1)); }},
    {"catalog_add_edge", add_graph_edge},
    {"catalog_edges", list_graph_edges},
    {"catalog_containments", list_containments},
    {"apply_catalog", apply_catalog},
    {"cancel_run", cancel_run},
    {"stopping?", is_stopping},
};

}  // namespace

void define_run_callbacks() { define_callbacks(kRunCallbacks); }

}  // namespace bunraku::ruby
