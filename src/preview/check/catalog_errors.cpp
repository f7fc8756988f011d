#include "preview/check/catalog_errors.h"

#include <algorithm>

#include "catalog/placeholder.h"
#include "environment/environment.h"
#include "pipeline/local_files.h"
#include "preview/dependencies.h"
#include "support/files.h"
#include "support/text.h"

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
Location place_of_source(const Declaration& resource, const AttributeValue& source) {
  Location place = source.location.known() ? source.location : resource.cause;
  for (const Scope* scope = resource.scope; !scope->is_top(); scope = scope->resource().scope) {
    const auto& attributes = scope->resource().attributes();
    const auto* passed = std::find_if(attributes.begin(), attributes.end(), [&](const auto& entry) {
      return entry.value.value == source.value && entry.value.location.known();
    });
    if (passed == attributes.end()) break;
    place = passed->value.location;
  }
  return place;
}

bool is_missing_source(const Value& url, LocalFiles& files) {
  if (!url.is_string() || !url.as_string().starts_with(kServedPrefix)) return false;
  const std::string_view path = without_prefix(url.as_string(), kServedPrefix);
  if (contains(std::string(path) + "/", "/../")) return true;
  const std::optional<std::string> file = files.locate("", path);
  return file ? !path_exists(*file) : path.starts_with("modules/");
}

/// The commonest slip of all is to leave `modules/` out, which makes the module's name that of a mount.
bool lacks_modules_mount(const Value& url, LocalFiles& files) {
  if (!url.is_string() || !url.as_string().starts_with(kServedPrefix) || contains(url.as_string(), "..")) return false;
  const std::string path(without_prefix(url.as_string(), kServedPrefix));
  return !files.locate("", path) && files.locate("", "modules/" + path);
}

Error missing_source(const Array& urls, LocalFiles& files) {
  std::vector<std::string> texts;
  for (const Value& url : urls) texts.emplace_back(url.as_string());
  if (texts.size() > 1) return {"missing-source", "none of these sources exists: {}", join(texts, ", ")};
  Error error("missing-source", "the source {} does not exist", texts.front());
  const std::string path(without_prefix(texts.front(), kServedPrefix));
  if (contains(path, "..")) return error;
  if (lacks_modules_mount(urls.front(), files))
    return error.note(fmt::format("a module's file is {}modules/{}", kServedPrefix, path));
  const std::optional<std::string> file = files.locate("", path);
  if (!file) return error.note("there is no such module");
  return error.note("it would be " + *file).suggest(base_name(*file), list_directory(std::string(parent_path(*file))));
}

}  // namespace

std::vector<Error> find_cycles(Compiler& compiler, const Catalog& catalog,
                               const std::vector<Dependency>& dependencies) {
  const ResolvedCatalog resolved = resolve_catalog(catalog, compiler.loader());
  const auto reference_of = [&](ResourceId id) { return catalog[id].reference(); };
  std::vector<Error> errors;
  for (const RelationshipCycle& cycle :
       find_relationship_cycles(resolved.containers, resolved.relationships.all(), reference_of)) {
    Error& error = errors.emplace_back(Error("dependency-cycle", "dependency cycle: {}", cycle.description));
    // The same place on every node, wherever the search came upon the cycle.
    std::vector<std::tuple<bool, std::string, Location>> steps;
    for (const Relationship& step : cycle.steps) {
      steps.emplace_back(
          !step.is_explicit(),
          fmt::format("{} {} {}", reference_of(step.source), words_for_step(step), reference_of(step.target)),
          location_of_step(compiler.resources(), catalog, step, dependencies));
    }
    const auto first = std::min_element(steps.begin(), steps.end(), [](const auto& a, const auto& b) {
      return std::tie(std::get<0>(a), std::get<1>(a)) < std::tie(std::get<0>(b), std::get<1>(b));
    });
    std::rotate(steps.begin(), first, steps.end());
    for (const auto& [is_implicit, words, place] : steps) error.at(place).note(words, place);
  }
  return errors;
}

std::vector<Error> find_missing_sources(Compiler& compiler) {
  static const Symbol source_name("source");
  static const Symbol ensure_name("ensure");
  LocalFiles files(compiler.environment(), compiler.node().name);
  std::vector<Error> errors;
  for (const auto& resource : compiler.resources().all()) {
    const AttributeValue* source = resource->attributes().find(source_name);
    if (source == nullptr || resource->is_virtual || resource->schema() == nullptr ||
        resource->get(ensure_name) == "absent")
      continue;
    const Array urls = flatten(source->value);
    const auto is_missing = [&](const Value& url) {
      return is_missing_source(url, files) || lacks_modules_mount(url, files);
    };
    if (urls.empty() || !std::all_of(urls.begin(), urls.end(), is_missing)) continue;
    errors.push_back(
        missing_source(urls, files).at(place_of_source(*resource, *source)).note("for " + resource->reference()));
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
