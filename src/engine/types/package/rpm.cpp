// The providers rpm, yum and dnf.

#include <algorithm>

#include "engine/run.h"
#include "engine/tools.h"
#include "engine/types/package/manager.h"
#include "environment/settings.h"
#include "support/error.h"
#include "support/log.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// Between the versions of a package that is installed several times, as kernels are.
constexpr std::string_view kVersionSeparator = "; ";

std::vector<std::string> rpm_query(const std::vector<std::string>& what) {
  return followed_by(
      followed_by({"rpm"}, what),
      {"--nosignature", "--nodigest", "--qf", R"(%{NAME} %|EPOCH?{%{EPOCH}}:{0}| %{VERSION} %{RELEASE} %{ARCH}\n)"});
}

/// One state for each name in the output of `rpm_query`.
std::vector<PackageState> parse_rpm_listing(std::string_view output) {
  std::vector<std::string_view> lines = output_lines(output);
  std::sort(lines.begin(), lines.end());
  std::vector<PackageState> states;
  for (const std::string_view line : lines) {
    const std::vector<std::string_view> fields = split(line, " ");
    if (fields.size() != 5 || fields[1].empty() || !is_digit(fields[1].front())) continue;
    std::string version = fmt::format("{}-{}", fields[2], fields[3]);
    if (fields[1] != "0") version = fmt::format("{}:{}", fields[1], version);
    if (states.empty() || states.back().name != fields[0]) {
      states.push_back({std::string(fields[0]), Value::string(version)});
    } else if (Value& known = states.back().ensure; !known.as_string().ends_with(version)) {
      known = Value::string(fmt::format("{}{}{}", known.as_string(), kVersionSeparator, version));
    }
  }
  return states;
}

std::vector<std::string> installed_versions(const PackageState& state) {
  const std::vector<std::string_view> versions = split(state.ensure.as_string(), kVersionSeparator);
  return {versions.begin(), versions.end()};
}

class Rpm : public PackageManager {
 public:
  Rpm(Run& run, const ProviderRow& row) : PackageManager(run, row, VersionScheme::Rpm) {}

  std::vector<PackageState> list(const std::optional<std::string>& /*command*/) override {
    return parse_rpm_listing(run_tool(rpm_query({"-qa"})));
  }

  bool satisfies(const PackageRequest& request, const PackageState& state) override {
    const std::vector<std::string> versions = installed_versions(state);
    return (versions.size() == 1 || request.install_only) && requirement(request).best_of(versions).has_value();
  }

  std::string latest_version(const PackageRequest& request, const PackageState& /*state*/) override {
    const std::vector<PackageState> found =
        parse_rpm_listing(run_tool(rpm_query({"-q", "-p", required_source(request)})));
    if (found.empty()) throw Error("package-unknown", "rpm finds no package in the source of {}", request.name);
    return std::string(found.front().ensure.as_string());
  }

  void install(const PackageRequest& request, const PackageState& state) override {
    const auto command = state.installed() ? std::vector<std::string>{"rpm", "-U", "--oldpackage"}
                                           : std::vector<std::string>{"rpm", "-i"};
    run_tool(followed_by(followed_by(command, request.install_options), {required_source(request)}));
  }

  void uninstall(const PackageRequest& request, const PackageState& state) override {
    // A name that goes on with a version or an architecture picks that one copy. Any other was a virtual name.
    const std::string_view rest = without_prefix(request.name, state.name);
    const bool is_specific = rest.size() < request.name.size() &&
                             (rest.starts_with('.') || (rest.size() > 1 && rest[0] == '-' && is_digit(rest[1])));
    std::vector<std::string> targets{is_specific ? request.name : state.name};
    if (request.install_only && !is_specific) {
      targets = installed_versions(state);
      for (std::string& target : targets) target.insert(0, state.name + "-");
    }
    run_tool(followed_by(followed_by({"rpm", "-e"}, request.uninstall_options), targets));
  }

 protected:
  std::optional<PackageState> query(const PackageRequest& request) override {
    ProcessResult result = run_process(rpm_query({"-q", request.name}), tool_options());
    if (!result.succeeded() && request.allow_virtual)
      result = run_process(rpm_query({"-q", "--whatprovides", request.name}), tool_options());
    std::vector<PackageState> states = parse_rpm_listing(result.output);
    if (!result.succeeded() || states.empty()) return std::nullopt;
    return std::move(states.front());
  }

  Lookahead::Answers find_unknown(const std::vector<std::string>& names) override {
    const std::string by_name = run_process(rpm_query(followed_by({"-q"}, names)), tool_options()).output;
    const std::string provided =
        run_process(rpm_query(followed_by({"-q", "--whatprovides"}, names)), tool_options()).output;
    Lookahead::Answers unknown;
    for (const std::string& name : names) {
      if (contains(by_name, fmt::format("package {} is not installed\n", name)) &&
          contains(provided, fmt::format("no package provides {}\n", name))) {
        unknown.emplace(name, "");
      }
    }
    return unknown;
  }
  bool finds_unknown_virtual() const override { return true; }

  std::vector<std::string> database_files() const override {
    std::vector<std::string> files;
    for (const char* directory : {"/var/lib/rpm", "/usr/lib/sysimage/rpm"}) {
      for (const char* file : {"rpmdb.sqlite", "Packages", "Packages.db"})
        files.push_back(fmt::format("{}/{}", directory, file));
    }
    return files;
  }
};

/// yum, or its successor dnf.
class Yum final : public Rpm {
 public:
  using Rpm::Rpm;

  /// Where both are installed, yum is only another name for dnf, and dnf comes first in the list.
  int default_rank() override { return fact_is("os.family", "RedHat") ? 1 : 0; }

  std::string latest_version(const PackageRequest& request, const PackageState& state) override {
    const std::vector<std::string> options = repository_options(request);
    const auto [entry, is_new] = updates_.try_emplace(join(options, " "));
    if (is_new) entry->second = check_for_updates(options);
    const auto update = entry->second.find(request.name);
    return update != entry->second.end() ? update->second : std::string(state.ensure.as_string());
  }

  void install(const PackageRequest& request, const PackageState& state) override {
    // Listing fails for a name that only some other package provides.
    if (!request.allow_virtual) run_tool(command_for(request, "list", {request.name}));
    const char* upgrade = name() == "dnf" ? "upgrade" : "update";
    if (request.version.empty()) {
      const std::string target = request.latest ? request.name : request.source.value_or(request.name);
      run_checked(command_for(request, request.latest && state.installed() ? upgrade : "install", {target}));
      return;
    }
    const std::string version = request.source ? request.version : version_to_install(request);
    const std::string_view bare_name = without_rpm_architecture(request.name);
    const std::string target =
        request.source.value_or(fmt::format("{}-{}{}", bare_name, version, request.name.substr(bare_name.size())));
    const int order =
        state.installed() ? compare_package_versions(VersionScheme::Rpm, version, installed_versions(state).back()) : 0;
    const char* action = "install";
    if (order != 0) action = order < 0 && !request.install_only ? "downgrade" : upgrade;
    run_checked(command_for(request, action, {target}));
    check_installed_version(request);
  }

  void install_together(const PackageRequest& first, const std::vector<std::string>& names) override {
    run_checked(command_for(first, "install", names));
  }

  void purge(const PackageRequest& request, const PackageState& /*state*/) override {
    run_tool({name().str(), "-y", "remove", request.name});
  }

 private:
  std::vector<std::string> command_for(const PackageRequest& request, const char* action,
                                       const std::vector<std::string>& targets) const {
    return followed_by(followed_by(followed_by({name().str(), "-y"}, request.install_options), {action}), targets);
  }

  /// yum can succeed though a package does not exist.
  static void run_checked(const std::vector<std::string>& command) {
    const std::string output = run_tool(command);
    if (const auto match = Regex::get(R"(^No package (\S+) available\.$)").search(output)) {
      throw Error("package-unknown", "Could not find package {}", match->group(1).value_or(""));
    }
  }

  static std::vector<std::string> repository_options(const PackageRequest& request) {
    std::vector<std::string> options = request.install_options;
    std::erase_if(options, [](const std::string& option) {
      return !Regex::get(R"(\A--(enablerepo|disablerepo|disableexcludes)=)").matches(option);
    });
    // Repositories are disabled first, so that one can be enabled after all have been disabled.
    std::stable_partition(options.begin(), options.end(),
                          [](const std::string& option) { return option.starts_with("--disablerepo"); });
    return options;
  }

  /// Calls `visit` for each "name.arch version repository" of a table, whose long rows may be folded.
  static void each_listed(std::string_view table,
                          FunctionRef<void(std::string_view name, std::string_view version)> visit) {
    Regex::get(R"(^(\S+\.\w+)\s+((?:\d+:)?\S+-\S+)\s+\S+)").each_match(table, [&](const Match& row) {
      visit(row.group(1).value_or(""), row.group(2).value_or(""));
    });
  }

  StringMap<std::string> check_for_updates(const std::vector<std::string>& options) const {
    constexpr int kHasUpdates = 100;
    std::vector<std::string> command{name().str(), "check-update"};
    // A repository with a new key asks whether to import it.
    if (run_.settings().release().is_openvox()) command.insert(command.begin() + 1, "-y");
    const ProcessResult result = run_process(followed_by(command, options), tool_options());
    StringMap<std::string> updates;
    if (result.succeeded()) return updates;
    if (result.status != kHasUpdates) {
      throw Error("package-updates-unknown", "Could not check for updates: '{} check-update' returned {}", name(),
                  result.status);
    }
    const auto trailer = Regex::get("^(Obsoleting|Security:|Update)").search(result.output);
    each_listed(trailer ? trailer->before() : result.output, [&](std::string_view package, std::string_view version) {
      const std::string with_epoch = fmt::format("{}{}", contains(version, ":") ? "" : "0:", version);
      updates.emplace(package, with_epoch);
      updates.emplace(package.substr(0, package.rfind('.')), with_epoch);
    });
    return updates;
  }

  std::string version_to_install(const PackageRequest& request) const {
    const VersionRequirement wanted = requirement(request);
    if (wanted.exact()) return request.version;
    std::vector<std::string> available;
    each_listed(
        run_tool(followed_by({name().str(), "list", request.name, "--showduplicates"}, repository_options(request))),
        [&](std::string_view /*package*/, std::string_view version) { available.emplace_back(version); });
    const auto best = wanted.best_of(available);
    if (!best)
      throw Error("package-no-version", "no version of {} is in the range '{}'", request.name, request.version);
    return best->substr(best->find(':') + 1);
  }

  StringMap<StringMap<std::string>> updates_;  ///< By repository options, and then by name.
};

}  // namespace

constexpr ProviderFactory kRpmProvider = make_provider<Rpm>;
constexpr ProviderFactory kYumProvider = make_provider<Yum>;

}  // namespace bunraku::engine
