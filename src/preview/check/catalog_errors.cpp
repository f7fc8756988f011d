#include "preview/check/catalog_errors.h"

#include <algorithm>

#include "catalog/placeholder.h"
#include "engine/attributes.h"
#include "engine/run.h"
#include "pipeline/local_files.h"
#include "preview/dependencies.h"
#include "support/files.h"
#include "support/input_log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/nested.h"

namespace bunraku::preview {
namespace {

constexpr std::string_view kServedPrefix = "puppet:///";

Location location_of_step(const ResourceTable& table, const Catalog& catalog, const Relationship& step,
                          const std::vector<Dependency>& dependencies) {
  const auto declaration = [&](ResourceId id) {
    // The compiler knows the main class by an empty name.
    return table.find(catalog[id].type, catalog[id].reference() == "Class[main]" ? "" : catalog[id].title);
  };
  const Declaration* declarer = declaration(step.declarer);
  const Declaration* other = declaration(step.declarer == step.source ? step.target : step.source);
  for (auto dependency = dependencies.rbegin(); step.is_explicit() && dependency != dependencies.rend(); ++dependency) {
    if (dependency->resource != declarer || !dependency->location.known()) continue;
    for (const Value& reference : flatten(dependency->references)) {
      if (!reference.is_undef() && table.find(reference) == other) return dependency->location;
    }
  }
  return declarer->cause.known() || declarer->definition() == nullptr ? declarer->cause
                                                                      : declarer->definition()->location;
}

std::string_view words_for_step(const Relationship& step) {
  if (step.is_explicit()) return "comes before";
  return step.kind == Relationship::Kind::Contains ? "contains" : "is required automatically by";
}

/// The mistake is where the URL was written, which may be outside the defined type that passes it on.
Location location_of_source(const Declaration& resource, const AttributeValue& source) {
  Location location = source.location.known() ? source.location : resource.cause;
  for (const Scope* scope = resource.scope; !scope->is_top(); scope = scope->resource().scope) {
    const auto& attributes = scope->resource().attributes();
    const auto* passed = std::find_if(attributes.begin(), attributes.end(), [&](const auto& entry) {
      return entry.value.value == source.value && entry.value.location.known();
    });
    if (passed == attributes.end()) break;
    location = passed->value.location;
  }
  return location;
}

/// The commonest mistake is to leave `modules/` out, which makes the module's name that of a mount.
bool lacks_modules_mount(const std::string& path, LocalFiles& files) {
  return !contains(path, "..") && !files.locate("", path) && files.locate("", "modules/" + path);
}

bool is_missing_source(const Value& url, LocalFiles& files) {
  if (!url.is_string() || !url.as_string().starts_with(kServedPrefix)) return false;
  const std::string path(without_prefix(url.as_string(), kServedPrefix));
  if (contains(path + "/", "/../")) return true;
  const std::optional<std::string> file = files.locate("", path);
  return file ? !path_exists(*file) : path.starts_with("modules/") || lacks_modules_mount(path, files);
}

Error missing_source(const Array& urls, LocalFiles& files) {
  const std::vector<std::string> sources = strings_of(urls, &Value::as_string);
  if (sources.size() > 1) return {"missing-source", "none of these sources exists: {}", join(sources, ", ")};
  Error error("missing-source", "the source {} does not exist", sources.front());
  const std::string path(without_prefix(sources.front(), kServedPrefix));
  if (contains(path, "..")) return error;
  if (lacks_modules_mount(path, files))
    return error.note(fmt::format("a module's file is {}modules/{}", kServedPrefix, path));
  const std::optional<std::string> file = files.locate("", path);
  if (!file) return error.note("there is no such module");
  return error.note("it would be " + *file).suggest(base_name(*file), list_directory(std::string(parent_path(*file))));
}

/// The resource as the engine can validate it on any machine, less what `find_invalid_values` has judged; or nothing.
std::optional<CatalogResource> for_validation(const CatalogResource& resource) {
  // The other types choose a provider by the machine.
  constexpr std::string_view kTypes[] = {"File", "Exec", "Tidy", "Schedule"};
  if (resource.kind != ResourceKind::CompilableType || !contains(kTypes, resource.type.view())) return std::nullopt;
  const CoreType& type = *find_core_type(ascii_lower(resource.type));
  CatalogResource plain{.type = resource.type, .title = resource.title};
  plain.location = resource.location;
  for (const auto& [name, value] : resource.parameters) {
    const Attribute* row = type.find(name == "name" ? find_core_schema(ascii_lower(resource.type))->namevar() : name);
    if (row == nullptr) continue;
    if (name == "provider" && value != "posix" && value != "shell") return std::nullopt;
    // A Deferred is not known yet, and a Sensitive value may be a stand-in.
    const bool is_opaque = any_nested(value, [](const Value& part) { return part.kind() > Kind::Hash; });
    if (name == "content" && is_opaque) {
      plain.set(name, Value::string(""));
    } else if (is_opaque || row->expected_instead_of(value)) {
      return std::nullopt;
    } else {
      plain.set(name, value);
    }
  }
  return plain;
}

}  // namespace

std::vector<Error> find_cycles(Compiler& compiler, const Catalog& catalog,
                               const std::vector<Dependency>& dependencies) {
  const ResolvedCatalog resolved = resolve_catalog(catalog, compiler.loader());
  const auto reference_of = [&](ResourceId id) { return catalog[id].reference(); };
  std::vector<Error> errors;
  const auto holds_others = [&](ResourceId id) {
    return is_container(catalog[id], resolved.schemas[static_cast<size_t>(id)]);
  };
  const DependencyGraph graph(catalog.resources.size(), holds_others, resolved.relationships.all());
  for (const RelationshipCycle& cycle : find_relationship_cycles(graph, resolved.relationships.all(), reference_of)) {
    Error& error = errors.emplace_back(Error("dependency-cycle", "dependency cycle: {}", cycle.description));
    // The same location on every node, wherever the search came upon the cycle.
    std::vector<std::tuple<bool, std::string, Location>> steps;
    steps.reserve(cycle.steps.size());
    for (const Relationship& step : cycle.steps) {
      steps.emplace_back(
          !step.is_explicit(),
          fmt::format("{} {} {}", reference_of(step.source), words_for_step(step), reference_of(step.target)),
          location_of_step(compiler.resources(), catalog, step, dependencies));
    }
    const auto rank = [](const auto& step) { return std::tie(std::get<0>(step), std::get<1>(step)); };
    std::ranges::rotate(steps, std::ranges::min_element(steps, {}, rank));
    for (const auto& [is_implicit, words, location] : steps) error.at(location).note(words, location);
  }
  return errors;
}

std::optional<Error> find_missing_source(const Array& urls, LocalFiles& files) {
  if (urls.empty() || !std::ranges::all_of(urls, [&](const Value& url) { return is_missing_source(url, files); }))
    return std::nullopt;
  return missing_source(urls, files);
}

std::vector<Error> find_missing_sources(Compiler& compiler) {
  static const Symbol source_name("source");
  static const Symbol ensure_name("ensure");
  const InputLog::Passing passing;
  LocalFiles files(compiler.environment(), compiler.node().name);
  std::vector<Error> errors;
  for (const auto& resource : compiler.resources().all()) {
    const AttributeValue* source = resource->attributes().find(source_name);
    if (source == nullptr || resource->is_virtual || resource->schema() == nullptr ||
        resource->get(ensure_name) == "absent")
      continue;
    if (std::optional<Error> error = find_missing_source(flatten(source->value), files))
      errors.push_back(error->at(location_of_source(*resource, *source)).note("for " + resource->reference()));
  }
  return errors;
}

std::vector<Error> find_refused_values(Compiler& compiler, const Catalog& catalog) {
  const Value* system = compiler.fact("os");
  const bool is_windows = system != nullptr && system->hash_or_empty().get("family") == "windows";
  LocalFiles files(compiler.environment(), compiler.node().name);
  engine::Run run({.settings = compiler.settings(),
                   .facts = *compiler.node().facts,
                   .files = files,
                   .target = engine::Host::Target::Posix});
  std::vector<Error> errors;
  for (const CatalogResource& resource : catalog.resources) {
    for (Error& error : engine::find_invalid_values(resource)) errors.push_back(std::move(error));
    // Paths and commands have other rules there.
    std::optional<CatalogResource> plain = is_windows ? std::nullopt : for_validation(resource);
    try {
      if (plain) run.create(std::move(*plain));
    } catch (const Error& error) {
      errors.push_back(error);
    }
  }
  return errors;
}

std::vector<Error> find_placeholders(const Catalog& catalog) {
  std::vector<Error> errors;
  for (const CatalogResource& resource : catalog.resources) {
    if (resource.kind != ResourceKind::CompilableType) continue;
    if (std::optional<Error> error = find_placeholder(resource))
      errors.push_back(error->note("for " + resource.reference()));
  }
  return errors;
}

}  // namespace bunraku::preview
