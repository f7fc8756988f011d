#include "engine/types/package/manager.h"

#include "engine/attributes.h"
#include "engine/run.h"
#include "environment/settings.h"
#include "facts/facts.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {

PackageState PackageManager::state_of(const PackageRequest& request) {
  const std::string command = request.command.value_or("");
  if (!listings_.contains(command)) {
    StringMap<PackageState> listing;
    for (const PackageState& state : list(request.command)) {
      // Of one name for several architectures, an installed one counts.
      const auto [entry, is_new] = listing.try_emplace(state.name, state);
      if (!is_new && state.installed()) entry->second = state;
    }
    listings_.emplace(command, std::move(listing));
  }
  const StringMap<PackageState>& listing = listings_.at(command);
  if (const auto known = listing.find(request.name); known != listing.end()) return known->second;
  return query(request).value_or(
      PackageState{request.name, Value::string(has_feature("purgeable") ? "purged" : "absent")});
}

void PackageManager::forget(const PackageRequest& request) {
  if (const auto listing = listings_.find(request.command.value_or("")); listing != listings_.end())
    listing->second.erase(request.name);
}

bool PackageManager::satisfies(const PackageRequest& request, const PackageState& state) {
  return requirement(request).best_of(strings_of(state.ensure)).has_value();
}

void PackageManager::set_hold(const PackageState& /*state*/, bool /*held*/) {
  throw Error("unsupported-feature", "the {} provider cannot hold packages", name());
}

bool PackageManager::batches() { return has_feature("batches") && run_.settings().boolean("batch_packages"); }

void PackageManager::install_together(const PackageRequest& /*first*/, const std::vector<std::string>& /*names*/) {
  throw Error("unsupported-feature", "the {} provider installs one package at a time", name());
}

void PackageManager::check_installed_version(const PackageRequest& request) {
  const std::optional<PackageState> state = query(request);
  if (!state || !state->installed()) throw Error("package-not-installed", "{} is still not installed", request.name);
  if (!satisfies(request, *state)) {
    throw Error("package-wrong-version", "{} is now at version {}, not {}", request.name, display(state->ensure),
                request.version);
  }
}

bool PackageManager::fact_is(std::string_view name, std::string_view value) const {
  return equals_ignoring_case(display(run_.facts().query(name)), value);
}

std::vector<std::string> followed_by(std::vector<std::string> words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

const std::string& required_source(const PackageRequest& request) {
  if (!request.source)
    throw Error("package-needs-source", "this provider installs from a file, so the package needs a 'source'");
  return *request.source;
}

}  // namespace bunraku::engine
