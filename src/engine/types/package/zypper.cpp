// The provider zypper.

#include <algorithm>

#include "engine/machine_epoch.h"
#include "engine/tools.h"
#include "engine/types/package/rpm.h"
#include "engine/types/package/zypper_output.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// zypper takes this option only before its action.
bool is_global_option(const std::string& option) { return option == "--no-gpg-checks" || option == "--no-gpg-check"; }

std::vector<std::string> global_options(const PackageRequest& request) {
  std::vector<std::string> options = request.install_options;
  std::erase_if(options, std::not_fn(is_global_option));
  return options;
}

std::vector<std::string> zypper(const std::vector<std::string>& global, const std::vector<std::string>& action) {
  return followed_by(followed_by({"/usr/bin/zypper", "--non-interactive", "--quiet"}, global), action);
}

class Zypper final : public RpmWithRepositories {
 public:
  using RpmWithRepositories::RpmWithRepositories;

  int default_rank() override { return fact_is("os.family", "Suse") ? 1 : 0; }

  std::string latest_version(const PackageRequest& request, const PackageState& state) override {
    const std::vector<PackageBuild> newer = newer_builds(request, state);
    return newer.empty() ? std::string(state.ensure.as_string()) : newer.front().version;
  }

  void install(const PackageRequest& request, const PackageState& state) override {
    std::vector<std::string> targets{request.name};
    if (!request.version.empty()) {
      targets = {"--oldpackage", fmt::format("{}={}", request.name, version_to_install(request))};
    } else if (!request.allow_virtual) {
      targets = {"--name", request.name};
    } else if (const auto newer = state.is_virtual ? newer_builds(request, state) : std::vector<PackageBuild>();
               !newer.empty()) {
      targets = distinct(newer, &PackageBuild::name);
    }
    run_install(request, targets);
    // zypper also succeeds where it declines to do anything.
    check_installed_version(request);
  }

  void install_together(const PackageRequest& first, const std::vector<std::string>& names) override {
    run_install(first, names);
  }

  void uninstall(const PackageRequest& request, const PackageState& state) override {
    const std::vector<PackageBuild> builds = builds_to_remove(request, state);
    if (!builds.empty()) run_tool(zypper({}, {"remove", state.is_virtual ? builds.front().name : request.name}));
  }

 protected:
  RpmUpdates find_updates(const std::vector<std::string>& options) override {
    RpmUpdates found;
    for (const PackageBuild& build : parse_zypper_updates(run_tool(zypper(options, {"list-updates"})))) {
      found.newer[build.name].push_back(build);
    }
    return found;
  }

  std::vector<std::string> configuration_paths() const override {
    return {"/etc/zypp", "/etc/zypp/repos.d", "/etc/zypp/services.d", "/etc/zypp/vars.d", "/etc/zypp/vendors.d"};
  }

 private:
  std::vector<PackageBuild> newer_builds(const PackageRequest& request, const PackageState& state) {
    return updates_of(request, state, updates(global_options(request)).newer);
  }

  static void run_install(const PackageRequest& request, const std::vector<std::string>& targets) {
    std::vector<std::string> options = request.install_options;
    std::erase_if(options, is_global_option);
    const std::vector<std::string> action = followed_by({"install", "--auto-agree-with-licenses"}, options);
    run_tool(zypper(global_options(request), followed_by(action, targets)));
  }

  /// To zypper, a version without an epoch has the epoch 0, so even an exact one is looked up.
  std::string version_to_install(const PackageRequest& request) const {
    const Inquiry inquiry;
    const std::string name(without_rpm_architecture(request.name));
    // It fails for a name that no repository has, which `install` then reports.
    const ProcessResult table = run_process(
        zypper(global_options(request), {"search", "--match-exact", "--type", "package", "--details", name}),
        tool_options());
    return best_version(request, parse_zypper_search(table.output)).value_or(request.version);
  }
};

}  // namespace

constexpr ProviderFactory kZypperProvider = make_provider<Zypper>;

}  // namespace bunraku::engine
