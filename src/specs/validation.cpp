#include "specs/validation.h"

#include <algorithm>

#include "engine/graph.h"
#include "environment/environment.h"
#include "ruby/agent/extensions.h"
#include "support/regex.h"

namespace bunraku::specs {
namespace {

void check_windows_path(const CatalogResource& file) {
  const Value* given = file.find("path");
  const std::string path = given != nullptr ? given->string_or() : file.title;
  if (Regex::get(R"(\A(?:[A-Za-z]:[\\/]|[\\/]{2}[^\\/]+[\\/][^\\/]))").search(path)) return;
  throw Error("parameter-invalid", "Parameter path failed on {}: File paths must be fully qualified, not '{}'",
              file.reference(), path)
      .at(file.location);
}

}  // namespace

Validation::Validation(Compiler& compiler, Catalog catalog, bool windows)
    : files_(compiler.environment(), compiler.node().name),
      extensions_(ruby::make_extensions(compiler.environment())),
      run_({.settings = compiler.settings(),
            .facts = *compiler.node().facts,
            .files = files_,
            .extensions = extensions_.get(),
            .resolve_deferred = [](const Value& value) { return value; },
            .target = windows ? engine::Host::Target::Windows : engine::Host::Target::Posix}) {
  for (const CatalogResource& resource : catalog.resources) {
    if (windows && resource.type == "File") check_windows_path(resource);
  }
  const size_t count = catalog.resources.size();
  run_.load(std::move(catalog));
  declared_ = run_.resources();
  declared_.resize(count);
  related_ = engine::relate_catalog(run_);
}

std::vector<std::string> Validation::cycles() const {
  const engine::Graph graph(run_, related_);
  return vector_of<std::string>(graph.cycles(),
                                [&](const engine::Graph::Cycle& cycle) { return graph.path_of(cycle); });
}

std::vector<Relationship> Validation::automatic_relationships(ResourceId id) {
  engine::Resource& resource = *declared_.at(static_cast<size_t>(id));
  std::vector<Relationship> found = resource.automatic_relationships();
  if (engine::TypeAdditions* additions = run_.additions_to(resource)) additions->add_relationships(resource, found);
  // A run numbers the resources that types make for themselves too.
  const auto position = [&](ResourceId in_run) {
    return static_cast<ResourceId>(std::ranges::find(declared_, &run_[in_run]) - declared_.begin());
  };
  for (Relationship& each : found) each = {position(each.source), position(each.target), each.kind, id};
  const auto none = static_cast<ResourceId>(declared_.size());
  std::erase_if(found, [&](const Relationship& each) { return each.source == none || each.target == none; });
  return found;
}

}  // namespace bunraku::specs
