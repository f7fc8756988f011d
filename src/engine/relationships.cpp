#include "engine/relationships.h"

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
    const std::vector<Resource*> declared = run_.resources();
    for (Resource* resource : declared) expand(*resource);
    while (!removers_.empty()) {
      for (Resource* remover : std::exchange(removers_, {})) generate(*remover);
    }
    for (Resource* resource : declared) place(*resource);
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
    if (resource.generates_removals()) {
      removers_.push_back(&resource);
    } else {
      generate(resource);
    }
  }

  void generate(Resource& resource) {
    check_stack();
    std::vector<Resource*> fresh;
    try {
      std::vector<Resource*> made;
      run_.prepare(resource, [&] { made = resource.generate(); });
      if (resource.failure() == nullptr) take_in(resource, made, fresh);
    } catch (const Error& error) {
      plan_.generation_failures.emplace(&resource, log_generation_failure(resource, "generate", error));
    }
    const bool failed = resource.failure() != nullptr || plan_.generation_failures.contains(&resource);
    if (failed && !resource.type().is_native()) plan_.left_incomplete_by = &resource;
    for (Resource* made : fresh) expand(*made);
  }

  void take_in(Resource& maker, const std::vector<Resource*>& made, std::vector<Resource*>& fresh) {
    for (Resource* resource : made) {
      const size_t size_before = run_.resources().size();
      Resource& added = add_generated(maker, *resource);
      if (run_.resources().size() > size_before) {
        fresh.push_back(&added);
        plan_.generated.emplace(&maker, &added);
      }
      if (&added == &maker) continue;
      generated_.push_back(relationship_of(maker, maker.depth_first() ? Relation::Require : Relation::Before, added));
    }
  }

  void place(Resource& resource) {
    check_stack();
    const auto [first, end] = plan_.generated.equal_range(&resource);
    const bool last = first != end && resource.depth_first();
    if (!last) plan_.resources.push_back(&resource);
    for (auto made = first; made != end; ++made) place(*made->second);
    if (last) plan_.resources.push_back(&resource);
  }

  void check_before_run() {
    bool failed = false;
    for (Resource* resource : plan_.resources) {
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
    if (resource.failure() != nullptr) return;
    std::vector<Relationship> found;
    const auto gather = [&] { resource.without_late_values([&] { found = automatic_relationships(resource); }); };
    // A native type leaves its own late values for its turn, since an exec's command often needs an earlier resource.
    const bool postponed = resource.awaits_deferred() && resource.type().is_native();
    if (run_.watch_late_values(gather) || postponed) plan_.partly_related.insert(&resource);
    for (const Relationship& relationship : found) add_unless_related(relationship);
  }

  void add(const Relationship& relationship) {
    plan_.related.emplace(relationship.source, relationship.target);
    plan_.relationships.push_back(relationship);
  }

  void add_unless_related(const Relationship& relationship) {
    if (!plan_.relates(relationship)) add(relationship);
  }

  Run& run_;
  Plan plan_;
  std::vector<Relationship> generated_;
  std::vector<Resource*> removers_;
};

}  // namespace

Plan make_plan(Run& run) { return Planner(run).plan(); }

std::vector<Relationship> automatic_relationships(Resource& resource) {
  std::vector<Relationship> relationships;
  for (const auto& [relation, other] : resource.automatic_relations()) {
    if (other != nullptr && other != &resource) relationships.push_back(relationship_of(resource, relation, *other));
  }
  return relationships;
}

Resource& add_generated(Resource& maker, Resource& made) {
  Run& run = maker.run();
  if (Resource* existing = run.find(made.reference())) return *existing;
  for (const Symbol tag : maker.tags()) made.add_tag(tag);
  made.finish();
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
