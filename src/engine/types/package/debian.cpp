// The providers dpkg and apt.

#include <algorithm>

#include "engine/machine_epoch.h"
#include "engine/run.h"
#include "engine/tools.h"
#include "engine/types/package/manager.h"
#include "engine/types/package/secret_options.h"
#include "environment/settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

constexpr const char* kDpkg = "/usr/bin/dpkg";
constexpr const char* kDpkgQuery = "/usr/bin/dpkg-query";
constexpr const char* kAptGet = "/usr/bin/apt-get";
constexpr const char* kAptCache = "/usr/bin/apt-cache";

/// No installer may stop to ask a question.
ProcessOptions unattended() {
  ProcessOptions options = tool_options();
  options.output = Stream::Excerpt;
  options.environment.insert(
      options.environment.end(),
      {{"DEBIAN_FRONTEND", "noninteractive"}, {"APT_LISTBUGS_FRONTEND", "none"}, {"APT_LISTCHANGES_FRONTEND", "none"}});
  return options;
}

void run_installer(std::vector<std::string> command) {
  ProcessOptions options = unattended();
  if (command.front() == kAptGet) hide_apt_secrets(command, options);
  run_tool(command, options);
}

struct DpkgEntry {
  PackageState state;
  std::string trouble;  ///< dpkg's error flag, unless that is "ok".
  std::string provides;
};

/// All packages, or those that `names` match.
std::vector<DpkgEntry> read_dpkg_database(const std::vector<std::string>& names) {
  ProcessOptions options = tool_options();
  options.errors = Stream::Excerpt;
  const ProcessResult result = run_process(
      followed_by({kDpkgQuery, "-W", "--showformat", "${Status} ${Package} ${Version} ${Provides}\\n"}, names),
      options);
  // Status 1 says only that nothing matched.
  if (result.status > 1) throw Error("tool-failed", "dpkg-query failed: {}", trim(result.errors));
  std::vector<DpkgEntry> entries;
  for (const std::string_view line : output_lines(result.output)) {
    const std::vector<std::string_view> fields = split(line, " ");
    if (fields.size() < 6) continue;
    std::string_view ensure = fields[4];
    if (fields[2] == "not-installed") ensure = "purged";
    if (fields[2] == "config-files" || fields[2] == "unpacked" || fields[2].starts_with("half-")) ensure = "absent";
    entries.push_back({.state = {std::string(fields[3]), Value::string(ensure), fields[0] == "hold"},
                       .trouble = std::string(fields[1] == "ok" ? "" : fields[1]),
                       .provides = std::string(line.substr(fields[5].data() - line.data()))});
  }
  return entries;
}

bool provides_name(const DpkgEntry& entry, std::string_view name) {
  const std::vector<std::string_view> provided = split(entry.provides, ", ");
  return std::any_of(provided.begin(), provided.end(),
                     [&](std::string_view item) { return item.substr(0, item.find(' ')) == name; });
}

const char* configuration_policy(const PackageRequest& request) {
  return request.replace_configuration ? "--force-confnew" : "--force-confold";
}

class Dpkg : public PackageManager {
 public:
  Dpkg(Run& run, const ProviderRow& row) : PackageManager(run, row, VersionScheme::Debian) {}

  bool allows_virtual_by_default() const override { return false; }

  std::vector<PackageState> list(const std::optional<std::string>& /*command*/) override {
    return vector_of<PackageState>(read_dpkg_database({}), &DpkgEntry::state);
  }

  std::string latest_version(const PackageRequest& request, const PackageState& /*state*/) override {
    return std::string(trim(run_tool({"/usr/bin/dpkg-deb", "--field", required_source(request), "Version"})));
  }

  void install(const PackageRequest& request, const PackageState& state) override {
    run_without_hold(request, state, {kDpkg, configuration_policy(request), "-i", required_source(request)});
  }

  void uninstall(const PackageRequest& /*request*/, const PackageState& state) override {
    run_tool({kDpkg, "-r", state.name}, unattended());
  }
  void purge(const PackageRequest& /*request*/, const PackageState& state) override {
    run_tool({kDpkg, "--purge", state.name}, unattended());
  }

  void set_hold(const PackageState& state, bool held) override {
    ProcessOptions options = unattended();
    options.input = state.name + (held ? " hold\n" : " install\n");
    run_tool({kDpkg, "--set-selections"}, options);
  }

 protected:
  std::optional<PackageState> query(const PackageRequest& request) override {
    for (DpkgEntry& entry : request.allow_virtual ? read_dpkg_database({}) : std::vector<DpkgEntry>()) {
      if (entry.state.installed() && provides_name(entry, request.name)) return std::move(entry.state);
    }
    std::vector<DpkgEntry> entries = read_dpkg_database({request.name});
    if (entries.empty()) return std::nullopt;
    DpkgEntry& entry = entries.front();
    if (!entry.trouble.empty())
      throw Error("package-broken", "dpkg has {} in the error state '{}'", request.name, entry.trouble);
    entry.state.name = request.name;  // It may name an architecture.
    return std::move(entry.state);
  }

  Lookahead::Answers find_unlisted(const std::vector<std::string>& names) override {
    Lookahead::Answers unknown;
    for (const std::string& name : names) unknown.emplace(name, "");
    for (const DpkgEntry& entry : read_dpkg_database(names)) {
      if (entry.state.ensure != "purged" || entry.state.held || !entry.trouble.empty()) unknown.erase(entry.state.name);
    }
    return unknown;
  }

  /// What a stopped dpkg has done is in `updates` alone.
  std::vector<std::string> database_files() const override {
    const std::string directory = environment_variable("DPKG_ADMINDIR").value_or("/var/lib/dpkg");
    return {directory + "/status", directory + "/updates"};
  }

  /// A hold would stop the change. One that is asked for is set even if the change fails.
  void run_without_hold(const PackageRequest& request, const PackageState& state,
                        const std::vector<std::string>& command) {
    if (state.held) set_hold(state, false);
    try {
      run_installer(command);
    } catch (const Error&) {
      if (request.hold) set_hold(state, true);
      throw;
    }
    if (request.hold) set_hold(state, true);
  }
};

Lookahead::Answers ask_apt_candidates(const std::vector<std::string>& names) {
  Lookahead::Answers candidates;
  const ProcessResult policy = run_process(followed_by({kAptCache, "policy"}, names), tool_options());
  if (!policy.succeeded()) return candidates;
  Regex::get(R"(^(\S+):\n +Installed: .*\n +Candidate: +(\S+))").each_match(policy.output, [&](const Match& entry) {
    candidates.emplace(entry.group(1).value_or(""), entry.group(2).value_or(""));
  });
  return candidates;
}

class Apt final : public Dpkg {
 public:
  using Dpkg::Dpkg;

  int default_rank() override { return fact_is("os.family", "Debian") ? 1 : 0; }

  void prefetch(const std::vector<Resource*>& packages) override {
    Dpkg::prefetch(packages);
    for (Resource* package : packages) {
      // APT_CONFIG, for one, may give a package other candidates than the rest have.
      if (package->awaits_deferred() || !package->declared("environment").is_undef()) continue;
      if (package->get("ensure") == "latest" && is_plain_package_name(package->name()))
        candidates_.expect(package->name());
    }
  }

  std::string latest_version(const PackageRequest& /*request*/, const PackageState& state) override {
    if (std::optional<std::string> candidate = candidates_.answer(state.name)) return std::move(*candidate);
    const Inquiry inquiry;
    const std::string policy = run_tool({kAptCache, "policy", state.name});
    const auto match = Regex::get(R"(Candidate:\s+(\S+))").search(policy);
    if (!match) throw Error("package-unknown", "apt knows no version of {}", state.name);
    return std::string(match->group(1).value_or(""));
  }

  void install(const PackageRequest& request, const PackageState& state) override {
    preseed(request);
    std::vector<std::string> command = install_command(request);
    std::string target = state.name;
    if (!request.version.empty()) {
      target += "=" + version_to_install(request, state);
      command.emplace_back(run_.settings().compat() >= 9 ? "--allow-downgrades" : "--force-yes");
    }
    run_without_hold(request, state, followed_by(command, {"install", request.source.value_or(target)}));
    if (request.source && !request.version.empty()) check_installed_version(request);
  }

  void install_together(const PackageRequest& first, const std::vector<std::string>& names) override {
    run_installer(followed_by(followed_by(install_command(first), {"install"}), names));
  }

  void uninstall(const PackageRequest& request, const PackageState& state) override {
    remove(request, state, {"remove"});
  }

  void purge(const PackageRequest& request, const PackageState& state) override {
    remove(request, state, {"remove", "--purge"});
    // apt leaves the configuration of a package that no repository has any more.
    Dpkg::purge(request, state);
  }

 private:
  static std::vector<std::string> install_command(const PackageRequest& request) {
    const std::string sources = read_file_if_present("/etc/apt/sources.list").value_or("");
    if (!request.allow_cdrom && Regex::get("^[^#\n]*cdrom:").matches(sources)) {
      throw Error("apt-cdrom",
                  "/etc/apt/sources.list names a CD-ROM, which apt would wait for; set 'allowcdrom' to go ahead");
    }
    return followed_by({kAptGet, "-q", "-y", "-o", std::string("DPkg::Options::=") + configuration_policy(request)},
                       request.install_options);
  }

  std::string version_to_install(const PackageRequest& request, const PackageState& state) const {
    const VersionRequirement wanted = requirement(request);
    if (wanted.exact()) return request.version;
    std::vector<std::string> available;
    const std::string table = run_tool({kAptCache, "madison", state.name});
    for (const std::string_view line : output_lines(table)) {
      if (const auto columns = split(line, "|"); columns.size() > 1) available.emplace_back(trim(columns[1]));
    }
    if (auto best = wanted.best_of(available)) return std::move(*best);
    throw Error("package-no-version", "no version of {} is in the range '{}'", state.name, request.version);
  }

  static void preseed(const PackageRequest& request) {
    if (request.response_file && path_exists(*request.response_file)) {
      run_tool({"/usr/bin/debconf-set-selections", *request.response_file}, unattended());
    }
  }

  static void remove(const PackageRequest& request, const PackageState& state, const std::vector<std::string>& action) {
    preseed(request);
    std::vector<std::string> command{kAptGet, "-y", "-q"};
    if (state.held) command.emplace_back("--allow-change-held-packages");
    run_tool(followed_by(followed_by(command, action), {state.name}), unattended());
  }

  Lookahead candidates_{run_, ask_apt_candidates};
};

}  // namespace

constexpr ProviderFactory kAptProvider = make_provider<Apt>;
constexpr ProviderFactory kDpkgProvider = make_provider<Dpkg>;

}  // namespace bunraku::engine
