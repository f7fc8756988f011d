#include "engine/provider_uses.h"

#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::engine {

bool ProviderUses::prefetch(Resource& resource) {
  Provider* provider = resource.provider();
  if (provider == nullptr) return true;
  Use* known = find_where(uses_, [&](const Use& use) { return use.provider == provider; });
  const bool first = known == nullptr;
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

void ProviderUses::prefetch_users(Use& use, Resource& current) {
  // Resources that have had their turn are included, since ParsedFile starts afresh from the resources that it is
  // given.
  std::vector<Resource*> users;
  for (Resource* resource : run_.resources()) {
    if (&resource->type() != &current.type() || resource->failure() != nullptr) continue;
    if ((resource->provider() != nullptr || resource->suitable()) && resource->provider() == use.provider)
      users.push_back(resource);
  }
  use.left_out.clear();
  while (const auto unresolved = run_.watch_late_values([&] { use.provider->prefetch(users); })) {
    if (!contains(users, unresolved->owner)) throw Error(unresolved->error);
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
