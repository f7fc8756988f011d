#include "engine/run.h"

#include <algorithm>

#include "catalog/former_types.h"
#include "engine/attributes.h"
#include "engine/files/source.h"
#include "engine/types/native_types.h"
#include "environment/settings.h"
#include "support/known_secrets.h"
#include "support/text.h"
#include "value/display.h"
#include "value/secrets.h"

namespace bunraku::engine {
namespace {

std::string class_title(std::string_view name) {
  return name.empty() ? "Main" : capitalize_segments(without_prefix(name, "::"));
}

std::string name_key(std::string_view type, std::string_view name) { return fmt::format("{}[{}]", type, name); }

/// For a type with one key attribute this is an ordinary reference, so that the attribute's value is an alias.
std::string identity_key(std::string_view type, const Array& values) {
  std::vector<std::string> parts;
  for (const Value& value : values) parts.push_back(ruby_to_s(value));
  return name_key(type, join(parts, std::string_view("\0", 1)));
}

/// The key attributes that a title alone implies, in the order of `Resource::key`.
std::optional<Array> key_of_title(const TypeSchema& schema, std::string_view title) {
  CatalogResource implied;
  try {
    implied.parameters = schema.parse_title(title);
  } catch (const Error&) {
    return std::nullopt;  // No resource can have a title that fits no pattern.
  }
  std::vector<Symbol> attributes = schema.key_attributes;
  std::sort(attributes.begin(), attributes.end(), [](Symbol a, Symbol b) { return a.view() < b.view(); });
  Array values;
  for (const Symbol attribute : attributes) {
    const Value* value = implied.find(attribute);
    values.push_back(value != nullptr ? *value : Value());
  }
  return values;
}

/// The graph is built from metaparameters and identities, and a provider decides which attributes count.
bool is_needed_before_run(const ResourceType& type, Symbol name) {
  if (is_metaparameter(name) || name == "name") return true;
  if (type.is_container()) return false;
  const std::vector<Symbol>& keys = type.schema().key_attributes;
  const bool identifies = type.schema().isomorphic || !type.is_native();
  return name == "provider" || (identifies && std::find(keys.begin(), keys.end(), name) != keys.end());
}

void check_attribute_names(const TypeSchema& schema, const CatalogResource& declaration) {
  for (const CatalogParameter& parameter : declaration.parameters) {
    if (schema.accepts(parameter.name)) continue;
    throw Error("parameter-unknown", "{} has no parameter named '{}'", declaration.reference(), parameter.name.view())
        .at(declaration.location)
        .suggest(parameter.name, schema.attribute_names());
  }
}

}  // namespace

Run::Run(Host host) : host_(std::move(host)), noop_(host_.settings.boolean("noop")) {
  if (host_.extensions != nullptr) host_.extensions->attach(*this);
}

Run::~Run() = default;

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
  Error unknown("type-unknown", "Resource type '{}' was not found, so {} cannot be applied", declaration.type.view(),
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
  if (!type.is_container()) check_attribute_names(type.schema(), declaration);
  if (declaration.type == "Class") declaration.title = class_title(declaration.title);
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

Resource& Run::adopt(std::unique_ptr<Resource> resource) { return *owned_.emplace_back(std::move(resource)); }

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
  add_defaults();
  for (Resource* resource : std::vector(resources_)) prepare(*resource, [&] { resource->finish(); });
}

void Run::add_defaults() {
  for (CatalogResource& declaration : default_resources(settings())) {
    if (find(declaration.type, declaration.title) == nullptr) add(create(std::move(declaration)));
  }
}

void Run::contain(Resource& container, Resource& member) {
  containments_.push_back({&container, &member});
  // A ring of containers is reported as a cycle; paths must still end.
  for (const Resource* link = &container; link != nullptr; link = link->container_) {
    if (link == &member) return;
  }
  if (member.container_ == nullptr) member.container_ = &container;
}

void Run::register_name(Resource& resource, std::string key) {
  const Resource* holder = names_.emplace(std::move(key), &resource).first->second;
  if (holder == &resource) return;
  throw Error("resource-duplicate", "Duplicate declaration: {} manages the same thing, or has the same name, as {}",
              resource.reference(), holder->reference())
      .at(resource.location())
      .note("the other one is here", holder->location());
}

void Run::add_alias(Resource& resource, std::string_view alias) {
  register_name(resource, name_key(resource.declaration().type, alias));
}

void Run::add(Resource& resource, Resource* container) {
  register_name(resource, resource.reference());
  for (const std::string& alias : texts_of(resource.declared("alias"))) add_alias(resource, alias);
  const Symbol type = resource.declaration().type;
  if (resource.type().is_container()) {
    if (type != "Class") names_.emplace(name_key(type, resource.name()), &resource);
  } else if (resource.type().schema().isomorphic) {
    const Array key = resource.key();
    if (std::any_of(key.begin(), key.end(), [](const Value& value) { return !value.is_undef(); })) {
      register_name(resource, identity_key(type, key));
    }
  }
  resources_.push_back(&resource);
  if (container != nullptr) contain(*container, resource);
}

Resource* Run::find(std::string_view type, std::string_view title) {
  const auto named = [&](const std::string& key) {
    const auto found = names_.find(key);
    return found != names_.end() ? found->second : nullptr;
  };
  const std::string name = capitalize_segments(without_prefix(type, "::"));
  if (name == "Class") return named(name_key(name, class_title(title)));
  if (Resource* resource = named(name_key(name, title))) return resource;
  const auto loaded = types_.find(ascii_lower(name));
  if (loaded == types_.end() || !loaded->second) return nullptr;
  const std::optional<Array> key = key_of_title(loaded->second->schema(), title);
  return key ? named(identity_key(name, *key)) : nullptr;
}

Resource* Run::find(std::string_view reference) {
  if (const auto found = names_.find(reference); found != names_.end()) return found->second;
  const std::optional<ReferenceText> parts = parse_reference_text(reference);
  return parts ? find(parts->type, parts->title) : nullptr;
}

void Run::add_edge(Resource& source, Resource& target, bool refresh) {
  added_edges_.push_back({&source, &target, refresh});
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
