#include "engine/run.h"

#include "catalog/former_types.h"
#include "engine/files/source.h"
#include "engine/types/native_types.h"
#include "environment/settings.h"
#include "support/redactor.h"
#include "support/text.h"
#include "value/secrets.h"

namespace bunraku::engine {
namespace {

/// The graph is built from metaparameters and identities, and a provider decides which attributes count.
bool is_needed_before_run(const ResourceType& type, Symbol name) {
  if (is_metaparameter(name) || name == "name") return true;
  if (type.is_container()) return false;
  const bool identifies = type.schema().isomorphic || !type.is_native();
  return name == "provider" || (identifies && contains(type.schema().key_attributes, name));
}

void check_attribute_names(const TypeSchema& schema, const CatalogResource& declaration, Extensions* extensions) {
  for (const CatalogParameter& parameter : declaration.parameters) {
    if (schema.accepts(parameter.name)) continue;
    if (extensions != nullptr && extensions->adds_attribute(schema.name, parameter.name)) continue;
    throw Error("unknown-parameter", "{} has no parameter named '{}'", declaration.reference(), parameter.name.view())
        .at(declaration.location)
        .suggest(parameter.name, schema.attribute_names());
  }
}

}  // namespace

Run::Run(Host host) : host_(std::move(host)), noop_(host_.settings.boolean("noop")) {
  if (host_.extensions != nullptr) host_.extensions->attach(*this);
}

ResourceType* Run::find_type(std::string_view name) {
  std::string lower = ascii_lower(name);
  if (const auto found = types_.find(lower); found != types_.end()) return found->second.get();
  std::unique_ptr<ResourceType> type = make_native_type(*this, lower);
  if (!type && host_.extensions != nullptr && !contains(lower, "::")) type = host_.extensions->load_type(lower);
  return types_.emplace(std::move(lower), std::move(type)).first->second.get();
}

ResourceType& Run::type_of(const CatalogResource& declaration, bool may_be_defined) {
  const ResourceKind kind = declaration.kind;
  const bool stated_container = kind != ResourceKind::CompilableType && kind != ResourceKind::Unstated;
  if (declaration.type == "Class" || (stated_container && declaration.type != "Stage")) return *find_type("component");
  if (ResourceType* type = find_type(declaration.type)) return *type;
  if (may_be_defined && kind == ResourceKind::Unstated) return *find_type("component");
  Error unknown("unknown-type", "Resource type '{}' was not found, so {} cannot be applied", declaration.type.view(),
                declaration.reference());
  unknown.at(declaration.location);
  throw_if_former_core_type(unknown, declaration.type);
  throw std::move(unknown);
}

std::vector<CatalogParameter> Run::resolve_or_withhold(const ResourceType& type, CatalogResource& declaration) const {
  std::vector<CatalogParameter> withheld;
  for (auto& [name, value] : declaration.parameters) {
    if (!holds_deferred(value)) continue;
    add_secrets(known_secrets(), value);
    if (!settings().boolean("preprocess_deferred") && !is_needed_before_run(type, name)) {
      withheld.push_back({name, std::exchange(value, Value())});
      continue;
    }
    try {
      value = host_.resolve_deferred(value);
    } catch (Error& error) {
      throw error.at(declaration.location)
          .note(fmt::format("in the Deferred value of '{}' of {}", name.view(), declaration.reference()));
    }
  }
  return withheld;
}

Resource& Run::construct(ResourceType& type, CatalogResource declaration, std::vector<CatalogParameter> deferred) {
  if (!type.is_container()) check_attribute_names(type.schema(), declaration, extensions());
  if (declaration.type == "Class") declaration.title = applied_class_title(declaration.title);
  Resource& resource = adopt(type.make(std::move(declaration)));
  if (!deferred.empty()) resource.late_ = std::make_unique<LateParameters>(resource, std::move(deferred));
  try {
    prepare(resource, [&] { resource.without_late_values([&] { resource.configure(); }); });
  } catch (Error& error) {
    const std::string message = resource.redact(error.message());
    if (message == error.message()) throw error.at(resource.location());
    throw Error("parameter-invalid", "{}", message).at(resource.location());
  }
  return resource;
}

Resource& Run::create(CatalogResource declaration) {
  declaration.type = Symbol(capitalize_segments(declaration.type));
  ResourceType& type = type_of(declaration, false);
  Resource& resource = construct(type, std::move(declaration), {});
  resource.add_tag(type.schema().name);
  return resource;
}

Resource& Run::adopt(std::unique_ptr<Resource> resource) {
  resource->id_ = static_cast<ResourceId>(owned_.size());
  return *owned_.emplace_back(std::move(resource));
}

std::optional<UnresolvedValue> Run::watch_late_values(FunctionRef<void()> action) {
  std::optional<UnresolvedValue> outer = std::exchange(unresolved_, std::nullopt);
  try {
    action();
  } catch (const Error&) {
    if (!unresolved_) {
      unresolved_ = std::move(outer);
      throw;
    }
  }
  return std::exchange(unresolved_, std::move(outer));
}

void Run::prepare(Resource& resource, FunctionRef<void()> step) {
  if (resource.failure() != nullptr) return;
  if (const auto unresolved = watch_late_values(step)) resource.fail_at_turn(unresolved->error);
}

void Run::note_unresolved(UnresolvedValue value) {
  if (!unresolved_) unresolved_ = std::move(value);
}

void Run::load(Catalog catalog) {
  std::vector<CatalogResource> declarations = std::exchange(catalog.resources, {});
  const std::vector<ContainmentEdge> edges = std::exchange(catalog.edges, {});
  catalog_ = std::move(catalog);
  std::vector<Resource*> loaded;
  for (CatalogResource& declaration : declarations) {
    ResourceType& type = type_of(declaration, true);
    std::vector<CatalogParameter> withheld = resolve_or_withhold(type, declaration);
    loaded.push_back(&construct(type, std::move(declaration), std::move(withheld)));
    add(*loaded.back());
  }
  for (const auto& [container, member] : edges) {
    contain(*loaded[static_cast<size_t>(container)], *loaded[static_cast<size_t>(member)]);
  }
  for (CatalogResource& declaration : default_resources(settings())) {
    if (find(declaration.type, declaration.title) == nullptr) add(create(std::move(declaration)));
  }
  for (Resource* resource : std::vector(resources_)) prepare(*resource, [&] { finish(*resource); });
}

TypeAdditions* Run::additions_to(const Resource& resource) const {
  const ResourceType& type = resource.type();
  return type.is_native() && extensions() != nullptr ? extensions()->additions_to(type.schema().name) : nullptr;
}

void Run::finish(Resource& resource) const {
  resource.finish();
  TypeAdditions* additions = additions_to(resource);
  if (additions == nullptr || resource.awaits_deferred()) return;
  try {
    additions->check(resource);
  } catch (Error& error) {
    throw error.at(resource.location());
  }
}

void Run::contain(Resource& container, Resource& member) {
  containments_.push_back({container.id(), member.id(), Relationship::Kind::Contains, member.id()});
  // A ring of containers is reported as a cycle; paths must still end.
  for (const Resource* link = &container; link != nullptr; link = link->container_) {
    if (link == &member) return;
  }
  if (member.container_ == nullptr) member.container_ = &container;
}

void Run::reject_duplicate(const Resource& resource, std::optional<ResourceId> holder) const {
  if (!holder) return;
  throw Error("resource-duplicate", "Duplicate declaration: {} manages the same thing, or has the same name, as {}",
              resource.reference(), (*this)[*holder].reference())
      .at(resource.location())
      .note("the other one is here", (*this)[*holder].location());
}

void Run::add_alias(Resource& resource, std::string_view alias) {
  reject_duplicate(resource, names_.add_alias(resource.id(), resource.declaration().type, alias));
}

void Run::add(Resource& resource, Resource* container) {
  const TypeSchema* schema = resource.type().is_container() ? nullptr : &resource.type().schema();
  const Array key = schema != nullptr && schema->isomorphic ? resource.key() : Array();
  reject_duplicate(resource, names_.add(resource.id(), resource.declaration(), schema, key));
  resources_.push_back(&resource);
  if (container != nullptr) contain(*container, resource);
}

Resource* Run::find(std::string_view type, std::string_view title) {
  const std::optional<ResourceId> id = names_.find(type, title);
  return id ? &(*this)[*id] : nullptr;
}

Resource* Run::find(std::string_view reference) {
  const std::optional<ResourceId> id = names_.find(reference);
  return id ? &(*this)[*id] : nullptr;
}

void Run::add_edge(Resource& source, Resource& target, bool refresh) {
  added_edges_.push_back(Relationship::declared(source.id(), refresh ? "notify" : "before", target.id()));
}

std::optional<std::string> Run::read_source(std::string_view source) {
  const std::optional<SourceFile> file = find_source(*this, source, {.follow_links = true});
  if (!file || !file->is_file()) return std::nullopt;
  std::string bytes;
  read_source_file(*file, [&](std::string_view piece) { bytes += piece; });
  placeholders_.note_source(bytes);
  return bytes;
}

}  // namespace bunraku::engine
