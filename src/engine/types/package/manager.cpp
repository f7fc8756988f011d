#include "engine/types/package/manager.h"

#include <algorithm>

#include "engine/attributes.h"
#include "engine/machine_epoch.h"
#include "engine/run.h"
#include "environment/settings.h"
#include "facts/facts.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {

std::string PackageBuild::label() const {
  return fmt::format("{}-{}{}{}", name, version, architecture.empty() ? "" : ".", architecture);
}

std::vector<std::string> distinct(const std::vector<PackageBuild>& builds, std::string PackageBuild::* field) {
  std::vector<std::string> values;
  for (const PackageBuild& build : builds) {
    if (!contains(values, build.*field)) values.push_back(build.*field);
  }
  return values;
}

bool WatchedFiles::may_have_changed(const Run& run, FunctionRef<std::vector<std::string>()> paths) {
  if (const uint64_t epoch = machine_epoch(run); std::exchange(epoch_, epoch) == epoch) return false;
  std::vector<FileStamp> stamps;
  for (const std::string& path : paths()) {
    if (const std::optional<FileStamp> stamp = FileStamp::of(path)) stamps.push_back(*stamp);
  }
  const bool changed = stamps_are_recent_ || stamps != stamps_;
  stamps_are_recent_ = std::ranges::any_of(stamps, [](const FileStamp& stamp) { return stamp.is_recent(); });
  stamps_ = std::move(stamps);
  return changed;
}

PackageManager::Listing PackageManager::list_by_name(const std::optional<std::string>& command) {
  Listing listing;
  for (const PackageState& state : list(command)) {
    // Of one name for several architectures, an installed one counts.
    const auto [entry, is_new] = listing.try_emplace(state.name, state);
    if (!is_new && state.installed()) entry->second = state;
  }
  return listing;
}

PackageState PackageManager::missing(const PackageRequest& request) {
  return {request.name, Value::string(has_feature("purgeable") ? "purged" : "absent")};
}

PackageState PackageManager::state_of(const PackageRequest& request) {
  const Listing& listing = find_or_make(listings_, request.command.value_or(""), [&] {
    const Inquiry inquiry;
    restamp_database();
    Listing first = list_by_name(request.command);
    for (Resource* package : packages_) {
      if (const std::string name = package->name(); !first.contains(name) && is_plain_package_name(name))
        unlisted_.expect(name);
    }
    return first;
  });
  if (const PackageState* listed = find_value(listing, request.name)) return *listed;
  if (!request.allow_virtual || finds_unlisted_virtual()) {
    if (const std::optional<std::string> answer = unlisted_.answer(request.name))
      return read_answer(request, *answer).value_or(missing(request));
  }
  const Inquiry inquiry;
  return query(request).value_or(missing(request));
}

bool PackageManager::restamp_database() {
  return database_.may_have_changed(run_, [&] { return database_files(); });
}

std::optional<PackageState> PackageManager::later_state_of(const PackageRequest& request) {
  const Listing* first = find_value(listings_, request.command.value_or(""));
  const PackageState* listed = first != nullptr ? find_value(*first, request.name) : nullptr;
  if (listed == nullptr) return std::nullopt;
  if (restamp_database()) {
    const Inquiry inquiry;
    later_listing_ = list_by_name(request.command);
  }
  if (!later_listing_) return std::nullopt;
  const PackageState* later = find_value(*later_listing_, request.name);
  if (later != nullptr)
    return later->ensure != listed->ensure || later->held != listed->held ? std::optional(*later) : std::nullopt;
  // Another package may have replaced it, and provide its name.
  const Inquiry inquiry;
  return query(request).value_or(missing(request));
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
  if (!request.version.empty() && !satisfies(request, *state)) {
    throw Error("package-wrong-version", "{} is now at version {}, not {}", request.name, display(state->ensure),
                request.version);
  }
}

bool PackageManager::fact_is(std::string_view name, std::string_view value) const {
  return equals_ignoring_case(display(run_.facts().query(name)), value);
}

bool is_plain_package_name(std::string_view name) {
  return Regex::get(R"(\A[0-9A-Za-z][-+.0-9A-Z_a-z]*\z)").matches(name);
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
