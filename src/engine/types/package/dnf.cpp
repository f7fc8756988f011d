// The providers dnf and yum, for dnf 4 and 5. On those systems yum is another name for dnf.

#include <algorithm>

#include "engine/machine_epoch.h"
#include "engine/run.h"
#include "engine/tools.h"
#include "engine/types/package/dnf_output.h"
#include "engine/types/package/rpm.h"
#include "environment/settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// A group has no version.
constexpr std::string_view kInstalledGroup = "installed";

bool names_group(const PackageRequest& request) { return request.name.starts_with('@'); }

/// Those of the install options that decide which packages dnf sees.
std::vector<std::string> repository_options(const PackageRequest& request) {
  const Regex& relevant = Regex::get(R"(\A--((en|dis)able-?repo|disableexcludes|exclude)(=|\z))");
  const std::vector<std::string>& given = request.install_options;
  std::vector<std::string> options;
  for (size_t i = 0; i < given.size(); ++i) {
    if (!relevant.matches(given[i])) continue;
    options.push_back(given[i]);
    if (!contains(given[i], "=") && i + 1 < given.size()) options.back() += "=" + given[++i];
  }
  return options;
}

/// The package at `version`. Unless each installed architecture is named, dnf moves only the machine's own.
std::vector<std::string> versioned_targets(const PackageRequest& request, const PackageState& state,
                                           const std::string& version) {
  const std::string_view bare = without_rpm_architecture(request.name);
  const std::string target = fmt::format("{}-{}", bare, version);
  if (bare != request.name) return {target + request.name.substr(bare.size())};
  const std::vector<std::string> installed = distinct(state.builds, &PackageBuild::architecture);
  const bool is_multilib = installed.size() > 1 || contains(installed, "i686");
  if (!is_multilib || state.is_virtual || without_rpm_architecture(version) != version) return {target};
  return strings_of(installed, [&](const std::string& architecture) { return target + "." + architecture; });
}

class Dnf final : public RpmWithRepositories {
 public:
  using RpmWithRepositories::RpmWithRepositories;

  /// Where both are installed, dnf comes first in the list.
  int default_rank() override { return fact_is("os.family", "RedHat") ? 1 : 0; }

  std::string latest_version(const PackageRequest& request, const PackageState& state) override {
    const Upgrade upgrade = upgrade_for(request, state);
    return upgrade.targets.empty() ? std::string(state.ensure.as_string()) : upgrade.version;
  }

  void install(const PackageRequest& request, const PackageState& state) override {
    if (request.latest && state.installed()) {
      const std::vector<std::string> targets = upgrade_for(request, state).targets;
      change("upgrade", request.install_options, targets.empty() ? std::vector{request.name} : targets);
      return;
    }
    // Listing fails for a name that only some other package provides.
    if (!request.allow_virtual && !request.source && !names_group(request))
      run_tool(dnf({"-y", "list"}, request.install_options, {request.name}));
    // `install` also upgrades and downgrades, and adds a kernel beside the others.
    change("install", request.install_options, targets_to_install(request, state));
    if (!request.version.empty()) check_installed_version(request);
  }

  void install_together(const PackageRequest& first, const std::vector<std::string>& names) override {
    change("install", first.install_options, names);
  }

  void uninstall(const PackageRequest& request, const PackageState& state) override {
    if (names_group(request)) {
      purge(request, state);
    } else {
      Rpm::uninstall(request, state);
    }
  }

  void purge(const PackageRequest& request, const PackageState& state) override {
    if (names_group(request)) {
      keep_wanted_packages();
      change("remove", repository_options(request), {state.name});
    } else if (const std::vector<PackageBuild> builds = builds_to_remove(request, state); !builds.empty()) {
      change("remove", {}, strings_of(builds, &PackageBuild::label));
    }
  }

 protected:
  std::optional<PackageState> query(const PackageRequest& request) override {
    if (!names_group(request)) return Rpm::query(request);
    const std::optional<DnfGroup> group = find_group(request, without_prefix(request.name.substr(1), "^"));
    if (!group) return std::nullopt;
    // dnf 5 takes only a group's id.
    return PackageState{"@" + group->id, Value::string(group->installed ? kInstalledGroup : "purged")};
  }

  RpmUpdates find_updates(const std::vector<std::string>& options) override {
    constexpr int kHasUpdates = 100;
    // A repository with a new key asks whether to import it.
    std::vector<std::string> action{"check-update"};
    if (run_.settings().release().is_openvox()) action.insert(action.begin(), "-y");
    const ProcessResult result = run_process(dnf(action, options), tool_options());
    if (!result.succeeded() && result.status != kHasUpdates) {
      throw Error("package-updates-unknown", "Could not check for updates: '{} check-update' returned {}: {}", name(),
                  result.status, trim(result.output));
    }
    RpmUpdates found;
    parse_dnf_updates(result.output, found);
    // dnf 5 has shown only those obsoleting packages that are upgrades too. This fails if there are none.
    if (is_dnf5()) parse_dnf_updates(run_process(dnf({"list", "--obsoletes"}, options), tool_options()).output, found);
    return found;
  }

  std::vector<std::string> configuration_paths() const override {
    return {"/etc/yum.repos.d", "/etc/yum/repos.d",   "/etc/distro.repos.d", "/etc/dnf",
            "/etc/dnf/vars",    "/etc/dnf/modules.d", "/etc/dnf/plugins",    "/etc/dnf/repos.override.d"};
  }

 private:
  struct Upgrade {
    std::string version;               ///< For the log.
    std::vector<std::string> targets;  ///< Empty if there is nothing to do.
  };

  /// dnf 5 takes an action's options only after it.
  std::vector<std::string> dnf(const std::vector<std::string>& action, const std::vector<std::string>& options,
                               const std::vector<std::string>& targets = {}) const {
    return followed_by(followed_by(followed_by({name().str()}, action), options), targets);
  }

  void change(const char* action, const std::vector<std::string>& options, const std::vector<std::string>& targets) {
    if (std::ranges::any_of(targets, [](const std::string& target) { return target.starts_with('@'); }))
      groups_.clear();
    ProcessOptions process = tool_options();
    process.output = Stream::Excerpt;
    run_tool(dnf({"-y", action}, options, targets), process);
  }

  std::string ask(const std::vector<std::string>& action, const PackageRequest& request,
                  const std::vector<std::string>& targets = {}) const {
    const Inquiry inquiry;
    return run_tool(dnf(action, repository_options(request), targets));
  }

  bool is_dnf5() const { return base_name(real_path_of(which(name().str()).value_or("")).value_or("")) == "dnf5"; }

  /// The names, groups apart, that the catalog wants installed and that may be those of RPMs.
  std::vector<std::string> wanted_names() const {
    std::vector<std::string> names;
    for (Resource* resource : run_.resources()) {
      auto* package = dynamic_cast<ResourceWithProvider*>(resource);
      if (package == nullptr || &package->type() != run_.find_type("package")) continue;
      const auto* manager = dynamic_cast<PackageManager*>(package->provider());
      if (manager != nullptr && dynamic_cast<const Rpm*>(manager) == nullptr) continue;
      const Value ensure = package->get("ensure");
      if (ensure != "absent" && ensure != "purged" && !package->name().starts_with('@'))
        names.push_back(package->name());
    }
    return names;
  }

  /// With a group go its members and their dependencies, except those that dnf knows a user to have asked for.
  void keep_wanted_packages() {
    const std::vector<std::string> names = wanted_names();
    if (names.empty()) return;
    const Lookahead::Answers answers = find_unlisted(names);
    std::vector<std::string> labels;
    for (const std::string& wanted : names) {
      const PackageRequest request{.name = wanted, .allow_virtual = true};
      const std::string* answer = find_value(answers, wanted);
      const std::optional<PackageState> state = answer != nullptr ? read_answer(request, *answer) : Rpm::query(request);
      if (!state) continue;
      for (const PackageBuild& build : state->builds) {
        // dnf does not see signing keys.
        if (!build.architecture.empty()) labels.push_back(build.label());
      }
    }
    if (labels.empty()) return;
    using Action = std::vector<std::string>;
    const Action mark = is_dnf5() ? Action{"-y", "mark", "user", "--skip-unavailable"}
                                  : Action{"-y", "--disableexcludes=all", "mark", "install"};
    run_tool(dnf(mark, {}, labels));
  }

  std::vector<std::string> targets_to_install(const PackageRequest& request, const PackageState& state) const {
    if (names_group(request)) return {state.name};
    if (request.source && !request.latest) return {*request.source};
    if (request.version.empty()) return {request.name};
    if (requirement(request).exact()) return versioned_targets(request, state, request.version);
    const std::string table = ask({"list", "--showduplicates"}, request, {request.name});
    return versioned_targets(request, state, best_version(request, parse_dnf_list(table)).value_or(""));
  }

  Upgrade upgrade_for(const PackageRequest& request, const PackageState& state) {
    const RpmUpdates& offered = updates(repository_options(request));
    if (names_group(request)) {
      Upgrade upgrade{"latest", packages_of_group(request, state.name.substr(1))};
      std::erase_if(upgrade.targets, [&](const std::string& member) { return !offered.newer.contains(member); });
      return upgrade;
    }
    const std::vector<PackageBuild> successors = updates_of(request, state, offered.obsoleting);
    if (const PackageBuild* successor = successor_that_provides(request, successors))
      return {successor->label(), distinct(state.builds, &PackageBuild::name)};
    const std::vector<PackageBuild> newer = updates_of(request, state, offered.newer);
    if (newer.empty()) return {};
    const std::string version = (contains(newer.front().version, ":") ? "" : "0:") + newer.front().version;
    // Given a bare name, dnf would put a successor in its place, and the next run would miss the package.
    if (!successors.empty()) return {version, strings_of(newer, &PackageBuild::label)};
    return {version, state.is_virtual ? distinct(newer, &PackageBuild::name) : std::vector{request.name}};
  }

  const PackageBuild* successor_that_provides(const PackageRequest& request,
                                              const std::vector<PackageBuild>& successors) const {
    if (successors.empty() || !request.allow_virtual) return nullptr;
    const std::string providers = ask({"repoquery", "--qf", "%{name}\\n", "--whatprovides", request.name}, request);
    return find_where(successors,
                      [&](const PackageBuild& build) { return contains(output_lines(providers), build.name); });
  }

  std::vector<DnfGroup> list_groups(const PackageRequest& request) const {
    if (!is_dnf5()) {
      try {
        return parse_dnf4_groups(ask({"group", "list"}, request, {"hidden", "ids"}));
      } catch (const Error& error) {
        if (contains(error.what(), "No group data")) return {};
        throw;
      }
    }
    std::vector<DnfGroup> groups = parse_dnf5_groups(ask({"group", "list", "--hidden"}, request), false);
    std::ranges::move(parse_dnf5_groups(ask({"environment", "list"}, request), true), std::back_inserter(groups));
    return groups;
  }

  std::optional<DnfGroup> find_group(const PackageRequest& request, std::string_view wanted) {
    // Each of these is written at the end of a transaction.
    const bool changed = group_records_.may_have_changed(run_, [] {
      return std::vector<std::string>{"/var/lib/dnf/history.sqlite", "/var/lib/dnf/history.sqlite-wal",
                                      "/usr/lib/sysimage/libdnf5/groups.toml"};
    });
    if (changed) groups_.clear();
    const std::vector<DnfGroup>& groups =
        find_or_make(groups_, join(repository_options(request), " "), [&] { return list_groups(request); });
    const DnfGroup* group = find_where(groups, [&](const DnfGroup& one) { return one.id == wanted; });
    if (group == nullptr)
      group = find_where(groups, [&](const DnfGroup& one) { return equals_ignoring_case(one.name, wanted); });
    return group != nullptr ? std::optional(*group) : std::nullopt;
  }

  std::vector<std::string> packages_of_group(const PackageRequest& request, const std::string& id) {
    std::vector<std::string> groups{id};
    if (const std::optional<DnfGroup> group = find_group(request, id); group && group->is_environment)
      groups = parse_dnf_members(ask({is_dnf5() ? "environment" : "group", "info"}, request, {id}));
    return groups.empty() ? groups : parse_dnf_members(ask({"group", "info"}, request, groups));
  }

  StringMap<std::vector<DnfGroup>> groups_;  ///< By repository options.
  WatchedFiles group_records_;
};

}  // namespace

constexpr ProviderFactory kDnfProvider = make_provider<Dnf>;

}  // namespace bunraku::engine
