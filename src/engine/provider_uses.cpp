#include "engine/provider_uses.h"

#include <algorithm>

namespace bunraku::engine {

bool ProviderUses::prefetch(Resource& resource) {
  Provider* provider = resource.provider();
  if (provider == nullptr) return true;
  const auto known = std::find_if(uses_.begin(), uses_.end(), [&](const Use& use) { return use.provider == provider; });
  const bool first = known == uses_.end();
  Use& use = first ? uses_.emplace_back(Use{provider, resource.declaration().type}) : *known;
  const bool catches_up = !use.failed && use.left_out.contains(&resource) && !resource.awaits_deferred();
  if (first ? !provider->prefetches() : !catches_up) return !use.failed;
  try {
    prefetch_users(use, resource);
  } catch (const Error& error) {
    log::error(fmt::format("Could not prefetch {} provider '{}': {}", resource.type().schema().name.view(),
                           provider->name().view(), resource.redact(error.summary())));
    use.failed = true;
  }
  return !use.failed;
}

std::vector<Resource*> ProviderUses::users_of(const Provider* provider, const ResourceType& type) const {
  std::vector<Resource*> users;
  for (Resource* resource : run_.resources()) {
    if (&resource->type() != &type || resource->failure() != nullptr) continue;
    if ((resource->provider() != nullptr || resource->suitable()) && resource->provider() == provider) {
      users.push_back(resource);
    }
  }
  return users;
}

void ProviderUses::prefetch_users(Use& use, Resource& current) {
  // Those that have had their turn are included, since ParsedFile starts afresh from the resources that it is given.
  std::vector<Resource*> users = users_of(use.provider, current.type());
  use.left_out.clear();
  while (const auto unresolved = run_.watch_late_values([&] { use.provider->prefetch(users); })) {
    if (std::find(users.begin(), users.end(), unresolved->owner) == users.end()) throw Error(unresolved->error);
    if (unresolved->owner == &current) current.fail_at_turn(unresolved->error);
    leave_out(use, users, *unresolved);
  }
}

void ProviderUses::leave_out(Use& use, std::vector<Resource*>& users, const UnresolvedValue& unresolved) {
  // A provider reads the same attribute of every resource, and starting again for each would take quadratic time.
  std::erase_if(users, [&](Resource* user) {
    const auto read = [&] { user->resolve(unresolved.attribute); };
    if (user != unresolved.owner && !run_.watch_late_values(read)) return false;
    use.left_out.insert(user);
    return true;
  });
}

void ProviderUses::finish(Report& report) {
  for (const Use& use : uses_) {
    try {
      use.provider->finish();
    } catch (const Error& error) {
      const Symbol name = use.provider->name();
      const std::string message =
          fmt::format("post_resource_eval failed for provider {}: {}", name.view(), error.summary());
      log::error(message);
      for (ResourceStatus& status : report.statuses) {
        if (status.type == use.type && status.provider == name && status.change_count > 0) status.fail(message);
      }
    }
  }
}

}  // namespace bunraku::engine
