#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/autorequire.h"
#include "engine/extensions.h"
#include "engine/file_source.h"
#include "engine/placeholder_guard.h"
#include "engine/resource.h"
#include "support/string_map.h"

namespace bunraku {
class DependencyGraph;
class Facts;
class Settings;
}  // namespace bunraku

namespace bunraku::engine {

/// What a run needs from the process that hosts it. All of it must outlive the run.
struct Host {
  /// A catalog for another machine is only validated. On Windows the core types have other rules, which we lack.
  enum class Target : uint8_t { ThisMachine, Posix, Windows };

  const Settings& settings;
  Facts& facts;
  FileSource& files;
  /// Without it there are only native types.
  Extensions* extensions = nullptr;
  /// Replaces each Deferred in a value with the result of its call.
  std::function<Value(const Value&)> resolve_deferred;
  Target target = Target::ThisMachine;
};

/// The live resources of one application of a catalog: what types see of the engine.
class Run : NonCopyable {
 public:
  explicit Run(Host host);

  const Host& host() const { return host_; }
  const Settings& settings() const { return host_.settings; }
  Facts& facts() const { return host_.facts; }
  FileSource& files() const { return host_.files; }
  Extensions* extensions() const { return host_.extensions; }
  /// The setting; a resource may overrule it.
  bool noop() const { return noop_; }
  /// The catalog's name, version, classes and so on. Its resources have moved into `resources()`.
  const Catalog& catalog() const { return catalog_; }

  /// Resolves Deferred values, makes and validates every resource, and adds the default schedules and filebucket.
  /// Throws Error, having changed nothing, if any is invalid. Without `preprocess_deferred`, most values stay late.
  void load(Catalog catalog);

  /// A native or Ruby type, by its name in any case, or null.
  ResourceType* find_type(std::string_view name);
  /// What modules have added to the native type of a resource, or null.
  TypeAdditions* additions_to(const Resource& resource) const;
  /// The checks of a resource that need the whole catalog, or every module's type to be loaded.
  void finish(Resource& resource) const;
  /// A configured resource of any type that is in no catalog yet. Throws Error if it is invalid.
  Resource& create(CatalogResource declaration);
  /// Takes over a resource that its type has made and configured by other means.
  Resource& adopt(std::unique_ptr<Resource> resource);
  /// Puts a resource at the end of the catalog, inside `container` if there is one. Throws Error for a duplicate.
  /// Of use only before the graph is built: types return what they make from `generate` or `eval_generate`.
  void add(Resource& resource, Resource* container = nullptr);

  /// The catalog's resources, classes and defined resources included. Generated ones come last.
  const std::vector<Resource*>& resources() const { return resources_; }
  /// Any resource that the run owns, in its catalog or not.
  Resource& operator[](ResourceId id) const { return *owned_[static_cast<size_t>(id)]; }
  size_t size() const { return owned_.size(); }
  const ResourceNames& names() const { return names_; }
  Autorequirer& autorequirer() { return autorequirer_; }
  /// By title, alias or key attributes; null if there is none. The type's name may be in any case.
  Resource* find(std::string_view type, std::string_view title);
  /// The same for "Type[title]".
  Resource* find(std::string_view reference);
  /// Throws Error if the name is another resource's.
  void add_alias(Resource& resource, std::string_view alias);

  /// Orders `target` after `source`, and with `refresh` passes events along. It may be called during the run, and
  /// counts if `target` has not had its turn.
  void add_edge(Resource& source, Resource& target, bool refresh);

  /// The bytes of a `source`: a path, or a file:, puppet: or http(s): URL. Nothing if there is no such file.
  std::optional<std::string> read_source(std::string_view source);
  PlaceholderGuard& placeholders() { return placeholders_; }

  /// Replaces each Deferred in a value with the result of its call.
  Value resolve_deferred(const Value& value) const { return host_.resolve_deferred(value); }
  /// Runs `action`, and gives the first late value that it failed to resolve, even if a module rescued the error.
  /// Where there is none, an Error from `action` passes through.
  std::optional<UnresolvedValue> watch_late_values(FunctionRef<void()> action);
  /// Runs a step that must precede a resource's changes. If the step fails to resolve a late value, the resource is to
  /// fail at its turn, and its further steps are left out.
  void prepare(Resource& resource, FunctionRef<void()> step);
  void note_unresolved(UnresolvedValue value);

  /// Goes up whenever the run has changed the machine, so that what was learnt before can be forgotten.
  uint64_t change_count() const { return change_count_; }
  void count_change() { ++change_count_; }

  /// Makes the resource being applied the last, as before a reboot. Unlike a signal, that does not fail the run.
  void cancel(bool cancelled = true) { cancelled_ = cancelled; }
  bool cancelled() const { return cancelled_; }
  /// The order of the run. Null except while resources are being applied.
  const DependencyGraph*& graph() { return graph_; }

  /// A class may be in several containers.
  const std::vector<Relationship>& containments() const { return containments_; }

  /// The edges added since the last call.
  std::vector<Relationship> take_added_edges() { return std::exchange(added_edges_, {}); }

 private:
  ResourceType& type_of(const CatalogResource& declaration, bool may_be_defined);
  std::vector<CatalogParameter> resolve_or_withhold(const ResourceType& type, CatalogResource& declaration) const;
  Resource& construct(ResourceType& type, CatalogResource declaration, std::vector<CatalogParameter> deferred);
  void contain(Resource& container, Resource& member);
  void reject_duplicate(const Resource& resource, std::optional<ResourceId> holder) const;

  Host host_;
  bool noop_;
  Catalog catalog_;
  StringMap<std::unique_ptr<ResourceType>> types_;
  std::vector<std::unique_ptr<Resource>> owned_;
  std::vector<Resource*> resources_;
  ResourceNames names_;
  Autorequirer autorequirer_{names_, [this](ResourceId group) { return (*this)[group].get("gid"); }};
  std::vector<Relationship> containments_;
  std::vector<Relationship> added_edges_;
  std::optional<UnresolvedValue> unresolved_;
  PlaceholderGuard placeholders_;
  uint64_t change_count_ = 0;
  const DependencyGraph* graph_ = nullptr;
  bool cancelled_ = false;
};

}  // namespace bunraku::engine
