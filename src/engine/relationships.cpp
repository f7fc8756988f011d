#include "engine/relationships.h"

#include <set>

#include "engine/attributes.h"
#include "support/stack_guard.h"

namespace bunraku::engine {
namespace {

struct RelationParameter {
  std::string_view name;
  Relation relation;
};

constexpr RelationParameter kRelationParameters[] = {{"require", Relation::Require},
                                                     {"subscribe", Relation::Subscribe},
                                                     {"before", Relation::Before},
                                                     {"notify", Relation::Notify}};

Relationship relationship_of(Resource& resource, Relation relation, Resource& other) {
  const bool refresh = relation == Relation::Subscribe || relation == Relation::Notify;
  const bool other_first = relation == Relation::Require || relation == Relation::Subscribe;
  return other_first ? Relationship{&other, &resource, refresh} : Relationship{&resource, &other, refresh};
}

class Planner {
 public:
  explicit Planner(Run& run) : run_(run) {}

  Plan plan() {
    for (Resource* resource : std::vector(run_.resources())) expand(*resource);
    // A module may also add to the catalog directly.
    const std::set<Resource*> placed(plan_.resources.begin(), plan_.resources.end());
    for (Resource* resource : run_.resources()) {
      if (!placed.contains(resource)) plan_.resources.push_back(resource);
    }
    check_before_run();
    for (Resource* resource : plan_.resources) add_explicit(*resource);
    for (const Relationship& relationship : run_.take_added_edges()) add(relationship);
    for (const Relationship& relationship : generated_) add_unless_related(relationship);
    for (Resource* resource : plan_.resources) add_automatic(*resource);
    return std::move(plan_);
  }

 private:
  void expand(Resource& resource) {
    check_stack();
    std::vector<Resource*> fresh;
    try {
      for (Resource* made : resource.generate()) {
        const size_t size_before = run_.resources().size();
        Resource& added = add_generated(resource, *made);
        if (run_.resources().size() > size_before) fresh.push_back(&added);
        if (&added == &resource) continue;
        generated_.push_back(
            relationship_of(resource, resource.depth_first() ? Relation::Require : Relation::Before, added));
      }
    } catch (const Error& error) {
      plan_.failed_to_generate = true;
      log_generation_failure(resource, "generate", error);
    }
    const bool last = !fresh.empty() && resource.depth_first();
    if (!last) plan_.resources.push_back(&resource);
    for (Resource* made : fresh) expand(*made);
    if (last) plan_.resources.push_back(&resource);
  }

  void check_before_run() {
    bool failed = false;
    for (Resource* resource : plan_.resources) {
      try {
        resource->pre_run_check();
      } catch (const Error& error) {
        resource->log(log::Level::Err, resource->redact(error.summary()));
        failed = true;
      }
    }
    if (failed) throw Error("pre-run-check-failed", "Some pre-run checks failed");
  }

  void add_explicit(Resource& resource) {
    for (const auto& [name, relation] : kRelationParameters) {
      for (const std::string& reference : texts_of(resource.get(name))) {
        Resource* other = run_.find(reference);
        if (other == nullptr) {
          throw Error("relationship-unknown", "Could not find {}, which is in '{}' of {}", reference, name,
                      resource.reference())
              .at(resource.location());
        }
        add(relationship_of(resource, relation, *other));
      }
    }
  }

  void add_automatic(Resource& resource) {
    for (const auto& [relation, other] : resource.automatic_relations()) {
      if (other != nullptr && other != &resource) add_unless_related(relationship_of(resource, relation, *other));
    }
  }

  void add(const Relationship& relationship) {
    related_.emplace(relationship.source, relationship.target);
    plan_.relationships.push_back(relationship);
  }

  /// What the manifest says about two resources, in either direction, overrules what would be implied.
  void add_unless_related(const Relationship& relationship) {
    if (!related_.contains({relationship.source, relationship.target}) &&
        !related_.contains({relationship.target, relationship.source})) {
      add(relationship);
    }
  }

  Run& run_;
  Plan plan_;
  std::vector<Relationship> generated_;
  std::set<std::pair<const Resource*, const Resource*>> related_;
};

}  // namespace

Plan make_plan(Run& run) { return Planner(run).plan(); }

Resource& add_generated(Resource& maker, Resource& made) {
  Run& run = maker.run();
  if (Resource* existing = run.find(made.reference())) return *existing;
  for (const Symbol tag : maker.tags()) made.add_tag(tag);
  made.finish();
  run.add(made, maker.container());
  return made;
}

void log_generation_failure(const Resource& resource, std::string_view method, const Error& error) {
  resource.log(log::Level::Err, fmt::format("Failed to generate additional resources using '{}': {}", method,
                                            resource.redact(error.summary())));
}

}  // namespace bunraku::engine
