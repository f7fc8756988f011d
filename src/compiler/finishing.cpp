#include "compiler/finishing.h"

#include <algorithm>

#include "catalog/schema.h"
#include "compiler/collectors.h"
#include "compiler/compiler.h"
#include "compiler/evaluation/parameters.h"
#include "compiler/names.h"
#include "compiler/provenance.h"
#include "compiler/relationships.h"
#include "compiler/withholding.h"
#include "environment/environment.h"
#include "hiera/decrypted_text.h"
#include "hiera/lookup.h"
#include "support/error.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku {
namespace {

void finish_resource(Declaration& resource, Compiler& compiler) {
  compiler.overrides().apply_waiting(resource);
  if (!resource.evaluated && !resource.uncontained) resource.tags.merge(resource.scope->resource().tags);
  if (!resource.checked) check_attributes(resource);
}

/// Passes tags, and metaparameters such as `noop`, to what each container holds. Puppet starts from Class[main], so
/// this reaches other classes only where something contains them.
void hand_down_metaparameters(Declaration& main, size_t resource_count) {
  std::vector<Symbol> inherited = metaparameters();
  std::erase_if(inherited, [](Symbol name) { return is_relationship_parameter(name); });
  std::vector<bool> queued(resource_count);
  std::vector<Declaration*> queue{&main};
  queued[main.position] = true;
  for (size_t next = 0; next < queue.size(); ++next) {
    const Declaration& container = *queue[next];
    for (Declaration* member : container.members) {
      for (const Symbol name : inherited) {
        const Value& value = container.get(name);
        if (value.is_undef() || !member->get(name).is_undef()) continue;
        tell_origin(*member, *container.attributes().find(name), AttributeOrigin::Container);
        member->set(name, value);
      }
      member->tags.merge(container.tags);
      if (!queued[member->position]) queue.push_back(member);
      queued[member->position] = true;
    }
  }
}

bool is_plain_reference(const Value& value) { return value.is(Kind::Type) && value.as<Type>().is_plain_reference(); }

/// Puppet flattens any array that has a reference in it, whatever the parameter.
Value catalog_value(const Value& value) {
  const auto may_matter = [](const Value& item) { return item.is_array() || item.is(Kind::Type); };
  if (!value.is_array() || std::ranges::none_of(value.as_array(), may_matter)) return value;
  Array items = flatten(value);
  return std::ranges::any_of(items, is_plain_reference) ? Value::array(std::move(items)) : value;
}

CatalogResource to_catalog_resource(const Declaration& declaration) {
  CatalogResource resource{.type = declaration.type(),
                           .title = declaration.title(),
                           .location = declaration.location,
                           .exported = declaration.exported,
                           .kind = declaration.kind,
                           .tags = declaration.tags.list()};
  const Symbol namevar = declaration.schema() != nullptr ? declaration.schema()->namevar() : names().name;
  const SymbolMap<Value> parameters = declaration.parameters();
  resource.parameters.reserve(parameters.size());
  bool names_may_clash = false;
  for (const auto& [name, value] : parameters) {
    // A parameter may be written $camelCase, but a catalog has it in lower case.
    const bool has_capital = std::ranges::any_of(name.view(), is_upper);
    Symbol key = has_capital ? Symbol(ascii_lower(name)) : name;
    if (key == names().name) key = namevar;
    names_may_clash = names_may_clash || key != name;
    if (names_may_clash) {
      resource.set(key, catalog_value(value));
    } else {
      resource.parameters.push_back({key, catalog_value(value)});
    }
  }
  // The titles of Stage[main] and Class[main] are Ruby symbols in Puppet, and so do not equal their names.
  // Nor does a title that is a number.
  const bool keeps_name =
      (declaration.title() == "main" && !declaration.location.known()) || !declaration.odd_title.is_undef();
  std::erase_if(resource.parameters, [&](const CatalogParameter& parameter) {
    return parameter.name == namevar && !keeps_name && parameter.value == declaration.title();
  });
  return resource;
}

/// An alias that came by an override, or from a container, has not been checked yet.
void check_aliases(const ResourceTable& table) {
  StringMap<const Declaration*> holders;
  for (const auto& resource : table.all()) {
    const Value& aliases = resource->get(names().alias);
    if (resource->is_virtual || aliases.is_undef()) continue;
    for (const Value& alias : flatten(aliases)) {
      if (!alias.is_string()) continue;
      const Declaration* holder =
          holders.try_emplace(fmt::format("{}[{}]", resource->type(), alias.as_string()), resource.get()).first->second;
      if (const Declaration* titled = table.find(resource->type(), alias.as_string());
          titled != nullptr && !titled->is_virtual && titled->title() == alias.as_string())
        holder = titled;
      if (holder == resource.get()) continue;
      throw Error("duplicate-name", "{} and {} are both named '{}'", resource->reference(), holder->reference(),
                  alias.as_string())
          .at(resource->cause)
          .note("the other is here", holder->cause);
    }
  }
}

/// A preview reports them in its own way.
void warn_of_sensitive_exports(Compiler& compiler) {
  if (compiler.node().provenance != nullptr) return;
  for (const Error& warning : find_sensitive_exports(compiler))
    log::warning(fmt::format("On {}, {}", compiler.node().name, warning.message()), warning.location());
}

/// PuppetDB is told a resource's name as an alias, and so those who collect or query it see one.
void add_name_as_alias(CatalogResource& resource, const TypeSchema* schema) {
  if (schema != nullptr && schema->key_attributes.size() > 1) return;
  const Value* given = resource.find(names().alias);
  Array aliases = given != nullptr ? flatten(*given) : Array();
  std::erase(aliases, Value());
  const Value* name = resource.find(schema != nullptr ? schema->namevar() : names().name);
  const bool identifies = name != nullptr && !name->is(Kind::Sensitive) && (schema == nullptr || schema->isomorphic);
  if (identifies && !contains(aliases, *name)) aliases.push_back(*name);
  if (!aliases.empty()) resource.set(names().alias, Value::array(std::move(aliases)));
}

/// Adds what `convert` makes of each resource that `belongs`, and the edges between those.
template <class Test, class Convert>
void add_resources(Catalog& catalog, const ResourceTable& table, const Test& belongs, const Convert& convert) {
  std::vector<ResourceId> ids(table.all().size());
  catalog.resources.reserve(ids.size());
  for (const auto& resource : table.all()) {
    if (belongs(*resource)) ids[resource->position] = catalog.add(convert(*resource));
  }
  for (const auto& container : table.all()) {
    for (const Declaration* member : container->members) {
      if (belongs(*container) && belongs(*member))
        catalog.edges.push_back({ids[container->position], ids[member->position]});
    }
  }
  std::ranges::stable_sort(catalog.edges,
                           [](const ContainmentEdge& a, const ContainmentEdge& b) { return a.member < b.member; });
}

}  // namespace

Catalog finish_catalog(Compiler& compiler) {
  const ResourceTable& resources = compiler.resources();
  compiler.relationships().apply(resources);
  Declaration& main = compiler.top_scope().resource();
  // Stage[main] and Class[Settings] come before it, and belong to no scope.
  for (size_t i = main.position; i < resources.all().size(); ++i) finish_resource(*resources.all()[i], compiler);
  hand_down_metaparameters(main, resources.all().size());
  compiler.overrides().check_none_waits();
  compiler.collectors().check_all_realized();
  for (const auto& resource : resources.all()) {
    if (!resource->is_virtual) check_relationship_parameters(*resource, resources);
  }
  check_aliases(resources);
  check_nothing_withheld_is_used(compiler);
  warn_of_sensitive_exports(compiler);

  Catalog catalog{.name = compiler.node().name,
                  .environment = compiler.environment().name(),
                  .version = compiler.environment().config_version(),
                  .uuid = hiera::marked_uuid(new_uuid(), compiler.hiera().decryptor().decrypted()),
                  .tags = compiler.tags().list(),
                  .classes = compiler.classes()};
  add_resources(
      catalog, resources, [](const Declaration& resource) { return !resource.is_virtual; }, to_catalog_resource);
  catalog.decrypted_text = decrypted_text_in(catalog, compiler.hiera().decryptor().decrypted(), Pieces::Ignored);
  return catalog;
}

Catalog catalog_of(const ResourceTable& table, bool (*wanted)(const Declaration&)) {
  Catalog catalog;
  add_resources(catalog, table, wanted, to_catalog_resource);
  return catalog;
}

Catalog catalog_for_store(Compiler& compiler, Catalog catalog) {
  std::vector<CatalogResource> compiled = std::exchange(catalog.resources, {});
  catalog.edges.clear();
  size_t next = 0;
  const auto belongs = [](const Declaration& resource) { return !resource.is_virtual || resource.exported; };
  add_resources(catalog, compiler.resources(), belongs, [&](const Declaration& declaration) {
    CatalogResource resource =
        declaration.is_virtual ? to_catalog_resource(declaration) : std::move(compiled.at(next++));
    add_name_as_alias(resource, declaration.schema());
    return resource;
  });
  withhold_decrypted_text(catalog, compiler.hiera().decryptor().decrypted());
  return catalog;
}

}  // namespace bunraku
