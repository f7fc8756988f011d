#include "engine/expansion.h"

#include "support/stack_guard.h"

namespace bunraku::engine {
namespace {

class CatalogExpander {
 public:
  explicit CatalogExpander(Run& run) : run_(run) {}

  ExpandedCatalog expand_all() {
    const std::vector<Resource*> declared = run_.resources();
    for (Resource* resource : declared) expand(*resource);
    while (!removers_.empty()) {
      for (Resource* remover : std::exchange(removers_, {})) generate(*remover);
    }
    for (Resource* resource : declared) add_in_order(*resource);
    // A module may also add to the catalog directly.
    const std::set<Resource*> ordered(expanded_.resources.begin(), expanded_.resources.end());
    for (Resource* resource : run_.resources()) {
      if (!ordered.contains(resource)) expanded_.resources.push_back(resource);
    }
    check_before_run();
    return relate();
  }

  ExpandedCatalog relate_all() {
    expanded_.resources = run_.resources();
    return relate();
  }

 private:
  ExpandedCatalog relate() {
    for (Resource* resource : expanded_.resources) add_explicit(*resource);
    for (const Relationship& relationship : run_.take_added_edges()) expanded_.relationships.add(relationship);
    for (const Relationship& relationship : generated_) expanded_.relationships.add_automatic(relationship);
    for (Resource* resource : expanded_.resources) add_automatic(*resource);
    for (const Relationship& containment : run_.containments()) expanded_.relationships.add(containment);
    return std::move(expanded_);
  }

  void expand(Resource& resource) {
    if (resource.generates_removals()) return removers_.push_back(&resource);
    generate(resource);
  }

  void generate(Resource& resource) {
    check_stack();
    std::vector<Resource*> fresh;
    try {
      std::vector<Resource*> made;
      run_.prepare(resource, [&] { made = resource.generate(); });
      if (resource.failure() == nullptr) add_all_generated(resource, made, fresh);
    } catch (const Error& error) {
      expanded_.generation_failures.emplace(&resource, log_generation_failure(resource, "generate", error));
    }
    const bool failed = resource.failure() != nullptr || expanded_.generation_failures.contains(&resource);
    if (failed && !resource.type().is_native()) expanded_.left_incomplete_by = &resource;
    for (Resource* made : fresh) expand(*made);
  }

  void add_all_generated(Resource& maker, const std::vector<Resource*>& made, std::vector<Resource*>& fresh) {
    for (Resource* resource : made) {
      const size_t size_before = run_.resources().size();
      Resource& added = add_generated(maker, *resource);
      if (run_.resources().size() > size_before) {
        fresh.push_back(&added);
        expanded_.generated.emplace(&maker, &added);
      }
      if (&added == &maker) continue;
      generated_.push_back(Relationship::declared(maker.id(), maker.depth_first() ? "require" : "before", added.id()));
    }
  }

  void add_in_order(Resource& resource) {
    check_stack();
    const auto [first, end] = expanded_.generated.equal_range(&resource);
    const bool last = first != end && resource.depth_first();
    if (!last) expanded_.resources.push_back(&resource);
    for (auto made = first; made != end; ++made) add_in_order(*made->second);
    if (last) expanded_.resources.push_back(&resource);
  }

  void check_before_run() {
    bool failed = false;
    for (Resource* resource : expanded_.resources) {
      try {
        run_.prepare(*resource, [&] { resource->pre_run_check(); });
      } catch (const Error& error) {
        resource->log(log::Level::Err, resource->redact(error.summary()));
        failed = true;
      }
    }
    if (failed) throw Error("pre-run-check-failed", "Some pre-run checks failed");
  }

  void add_explicit(Resource& resource) {
    const auto reject_unknown = [&](std::string_view reference, std::string_view name) {
      throw Error("relationship-unknown", "Could not find {}, which is in '{}' of {}", reference, name,
                  resource.reference())
          .at(resource.location());
    };
    const auto parameter = [&](std::string_view name) { return resource.get(name); };
    expanded_.relationships.add_explicit(resource.id(), run_.names(), parameter, reject_unknown);
  }

  void add_automatic(Resource& resource) {
    if (resource.failure() != nullptr) return;
    std::vector<Relationship> found;
    const auto gather = [&] { resource.without_late_values([&] { found = resource.automatic_relationships(); }); };
    // A native type leaves its own late values for its turn, since an exec's command often needs an earlier resource.
    const bool postponed = resource.awaits_deferred() && resource.type().is_native();
    if (run_.watch_late_values(gather) || postponed) expanded_.partly_related.insert(&resource);
    if (TypeAdditions* additions = run_.additions_to(resource)) {
      run_.prepare(resource, [&] { additions->add_relationships(resource, found); });
    }
    for (const Relationship& relationship : found) expanded_.relationships.add_automatic(relationship);
  }

  Run& run_;
  ExpandedCatalog expanded_;
  std::vector<Relationship> generated_;
  std::vector<Resource*> removers_;
};

}  // namespace

ExpandedCatalog expand_catalog(Run& run) { return CatalogExpander(run).expand_all(); }
ExpandedCatalog relate_catalog(Run& run) { return CatalogExpander(run).relate_all(); }

Resource& add_generated(Resource& maker, Resource& made) {
  Run& run = maker.run();
  if (Resource* existing = run.find(made.declaration().type, made.title())) return *existing;
  for (const Symbol tag : maker.tags()) made.add_tag(tag);
  run.finish(made);
  run.add(made, maker.container());
  return made;
}

std::string log_generation_failure(const Resource& resource, std::string_view method, const Error& error) {
  std::string message =
      fmt::format("Failed to generate additional resources using '{}': {}", method, resource.redact(error.summary()));
  resource.log(log::Level::Err, message);
  return message;
}

}  // namespace bunraku::engine
