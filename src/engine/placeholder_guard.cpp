#include "engine/placeholder_guard.h"

#include "catalog/placeholder.h"
#include "engine/resource.h"
#include "support/text.h"
#include "value/secrets.h"

namespace bunraku::engine {
namespace {

CatalogResource without_sources(CatalogResource declaration, const std::vector<std::string>& sources) {
  const Value* content = declaration.find("content");
  if (content == nullptr || !content->is_string()) return declaration;
  std::string rest(content->as_string());
  for (const std::string& source : sources) {
    if (const size_t start = rest.find(source); start != std::string::npos) rest.erase(start, source.size());
  }
  declaration.set(Symbol("content"), Value::string(rest));
  return declaration;
}

/// A module's type may unwrap a Sensitive item of an array or hash, or make a string of it as it munges the value.
std::optional<Error> find_munged_placeholder(Resource& resource) {
  CatalogResource munged{.type = resource.declaration().type, .location = resource.location()};
  for (const auto& [name, value] : resource.declaration().parameters) {
    if (holds_sensitive(value)) munged.set(name, resource.get(name));
  }
  return munged.parameters.empty() || resource.deleting() ? std::nullopt : find_placeholder(munged);
}

}  // namespace

void PlaceholderGuard::note_source(std::string_view bytes) {
  // A module reads a source once for its metadata and again for its content.
  if (holds_placeholder(bytes) && !contains(unassigned_, bytes)) unassigned_.emplace_back(bytes);
}

void PlaceholderGuard::assign_sources(const std::vector<Resource*>& made) {
  if (unassigned_.empty()) return;
  for (const Resource* resource : made) sources_[resource] = unassigned_;
  unassigned_.clear();
}

void PlaceholderGuard::check(Resource& resource) const {
  if (resource.type().is_container() || resource.purging() || resource.failure() != nullptr) return;
  try {
    if (const std::optional<Error> error = find_in(resource)) resource.fail_at_turn(*error);
  } catch (const Error& error) {
    resource.fail_at_turn(error);
  }
}

std::optional<Error> PlaceholderGuard::find_in(Resource& resource) const {
  if (const auto copied = sources_.find(&resource); copied != sources_.end()) {
    return find_placeholder(without_sources(resource.declaration(), copied->second));
  }
  std::optional<Error> error = find_placeholder(resource.declaration());
  if (error || resource.type().is_native() || resource.awaits_deferred()) return error;
  return find_munged_placeholder(resource);
}

}  // namespace bunraku::engine
