#include "deploy/sources.h"

#include "deploy/pinning.h"

#include <unistd.h>

#include "environment/setting_values.h"
#include "environment/settings.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "support/text.h"
#include "support/worker_pool.h"

namespace bunraku {
namespace {

std::string default_module_cache(const Settings& settings) {
  if (settings.given("module_working_dir") || settings.given("vardir")) {
    return expand_path(settings.string("module_working_dir"));
  }
  const std::string home = environment_variable("XDG_CACHE_HOME").value_or("");
  return join_path(expand_path(home.empty() ? "~/.cache" : home), "bunraku");
}

class FetchTask final : public WorkerPool::Task {
 public:
  explicit FetchTask(FunctionRef<std::string(size_t)> work) : work_(work) {}
  std::string perform(size_t /*team*/, std::string_view job) override { return work_(std::stoul(std::string(job))); }

 private:
  FunctionRef<std::string(size_t)> work_;
};

}  // namespace

Sources::Sources(const Settings& settings)
    : settings(settings),
      cache(default_module_cache(settings)),
      forge(settings.string("module_repository")),
      forge_is_fixed(settings.given_by_flag("module_repository")),
      forge_authorization(settings.string("forge_authorization")),
      run_id(fmt::format("{} {}", getpid(), monotonic_seconds())) {}

void Sources::choose_cache(const std::optional<std::string>& directory) {
  if (directory) cache = expand_path(*directory);
}

void Sources::offer_forge(std::string_view address) {
  if (forge_is_fixed || address.empty()) return;
  // Most Puppetfiles name the public Forge, often by its web site, and mean no more than "the usual one".
  const std::string whole = contains(address, "://") ? std::string(address) : fmt::format("https://{}", address);
  const std::string_view host = split(whole, "/")[2];
  for (const std::string_view usual :
       {"forge.puppetlabs.com", "forgeapi.puppetlabs.com", "forge.puppet.com", "forgeapi.puppet.com"}) {
    if (host == usual) return;
  }
  forge = whole;
}

std::vector<std::string> run_fetch_jobs(const Sources& sources, std::string_view doing,
                                        const std::vector<PinnedModule*>& modules,
                                        FunctionRef<std::string(size_t)> work) {
  std::vector<std::string> answers(modules.size());
  std::optional<Error> failure;
  FetchTask task(work);
  WorkerPool pool(task, {.workers = sources.jobs});
  size_t started = 0;
  while (true) {
    for (; !failure && started < modules.size() && pool.unfinished() < sources.jobs; ++started) {
      pool.submit(started, std::to_string(started));
    }
    if (pool.unfinished() == 0) break;
    log::show_progress(fmt::format("{} {} of {}: module '{}'", doing, started - pool.unfinished() + 1, modules.size(),
                                   modules[started - 1]->pin.name));
    std::optional<WorkerPool::Outcome> outcome = pool.next();
    if (!outcome) continue;
    const LockedModule& pin = modules[outcome->id]->pin;
    if (outcome->ending == WorkerPool::Ending::Answered) {
      answers[outcome->id] = std::move(outcome->text);
    } else if (failure) {
      failure->note(fmt::format("also module '{}': {}", pin.name, outcome->text), pin.location);
    } else {
      failure = Error("fetch-failed", "module '{}': {}", pin.name, outcome->text).at(pin.location);
    }
  }
  log::show_progress("");
  if (failure) throw Error(*failure);
  return answers;
}

}  // namespace bunraku
