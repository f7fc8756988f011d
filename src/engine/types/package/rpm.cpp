// The provider rpm, and the base of dnf and zypper.

#include "engine/types/package/rpm.h"

#include <algorithm>

#include "engine/machine_epoch.h"
#include "engine/tools.h"
#include "support/error.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// Starts an answer of `find_unlisted` about a virtual name.
constexpr std::string_view kProvidedBy = "provided by\n";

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
    } else if (PackageState& known = states.back(); known.builds.back().version != version) {
      known.ensure = Value::string(fmt::format("{}; {}", known.ensure.as_string(), version));
    }
    // Signing keys have no architecture.
    states.back().builds.push_back(
        {std::string(fields[0]), version, std::string(fields[4] == "(none)" ? "" : fields[4])});
  }
  return states;
}

/// The state of one name, for which `rpm_query` may have shown several packages.
std::optional<PackageState> merged_state(std::string_view output, bool is_virtual) {
  const std::vector<PackageState> states = parse_rpm_listing(output);
  if (states.empty()) return std::nullopt;
  PackageState first = states.front();
  first.is_virtual = is_virtual;
  for (auto other = states.begin() + 1; other != states.end(); ++other)
    first.builds.insert(first.builds.end(), other->builds.begin(), other->builds.end());
  return first;
}

/// What one run of rpm says of each name, in order; nothing if it broke off. Its complaint about a name that no package
/// has marks the end of each answer.
std::vector<std::string> ask_rpm_about_each(std::vector<std::string> question, const std::vector<std::string>& names) {
  constexpr std::string_view kEnd = "bunraku-end-of-answer";
  for (const std::string& name : names) question.insert(question.end(), {name, std::string(kEnd)});
  const std::string output = run_process(rpm_query(question), tool_options()).output;
  std::vector<std::string> answers(1);
  for (const std::string_view line : output_lines(output)) {
    if (contains(line, kEnd)) {
      answers.emplace_back();
    } else {
      answers.back().append(line).append("\n");
    }
  }
  answers.pop_back();
  if (answers.size() != names.size()) answers.clear();
  return answers;
}

/// Whether an architecture has several versions side by side, as with kernels.
bool has_parallel_versions(const std::vector<PackageBuild>& builds) {
  return distinct(builds, &PackageBuild::architecture).size() < builds.size();
}

bool is_for_named_architecture(const PackageRequest& request, const PackageBuild& build) {
  const size_t bare = without_rpm_architecture(request.name).size();
  return bare == request.name.size() || request.name.substr(bare + 1) == build.architecture;
}

}  // namespace

std::vector<PackageState> Rpm::list(const std::optional<std::string>& /*command*/) {
  return parse_rpm_listing(run_tool(rpm_query({"-qa"})));
}

bool Rpm::satisfies(const PackageRequest& request, const PackageState& state) {
  const VersionRequirement wanted = requirement(request);
  // Of versions side by side one is enough, but each architecture needs its own.
  return std::ranges::all_of(state.builds, [&](const PackageBuild& build) {
    return std::ranges::any_of(state.builds, [&](const PackageBuild& other) {
      return (state.is_virtual || other.architecture == build.architecture) && wanted.allows(other.version);
    });
  });
}

std::string Rpm::latest_version(const PackageRequest& request, const PackageState& /*state*/) {
  const Inquiry inquiry;
  const std::vector<PackageState> found =
      parse_rpm_listing(run_tool(rpm_query({"-q", "-p", required_source(request)})));
  if (found.empty()) throw Error("package-unknown", "rpm finds no package in the source of {}", request.name);
  return std::string(found.front().ensure.as_string());
}

void Rpm::install(const PackageRequest& request, const PackageState& state) {
  std::vector<std::string> command{"rpm", "-i"};
  if (state.installed()) command = {"rpm", "-U", "--oldpackage"};
  run_tool(followed_by(followed_by(command, request.install_options), {required_source(request)}));
}

std::vector<PackageBuild> Rpm::builds_to_remove(const PackageRequest& request, const PackageState& state) {
  // A package that has replaced this one during the run, and provides its name, is not the one to go.
  const std::optional<PackageState> now = Rpm::query({.name = request.name, .allow_virtual = state.is_virtual});
  if (!now) return {};
  if (const std::vector<std::string> names = distinct(now->builds, &PackageBuild::name); names.size() > 1) {
    throw Error("package-ambiguous", "{} is provided by several packages ({}); name those to remove", request.name,
                join(names, ", "));
  }
  return now->builds;
}

void Rpm::uninstall(const PackageRequest& request, const PackageState& state) {
  const std::vector<PackageBuild> builds = builds_to_remove(request, state);
  if (builds.empty()) return;
  if (!request.install_only && has_parallel_versions(builds)) {
    throw Error("package-ambiguous",
                "several versions of {} are installed; name one, or set 'install_only' to remove all", request.name);
  }
  run_tool(
      followed_by(followed_by({"rpm", "-e"}, request.uninstall_options), strings_of(builds, &PackageBuild::label)));
}

std::optional<PackageState> Rpm::query(const PackageRequest& request) {
  ProcessResult result = run_process(rpm_query({"-q", request.name}), tool_options());
  const bool is_virtual = !result.succeeded() && request.allow_virtual;
  if (is_virtual) result = run_process(rpm_query({"-q", "--whatprovides", request.name}), tool_options());
  return result.succeeded() ? merged_state(result.output, is_virtual) : std::nullopt;
}

Lookahead::Answers Rpm::find_unlisted(const std::vector<std::string>& names) {
  const std::vector<std::string> by_name = ask_rpm_about_each({"-q"}, names);
  const std::vector<std::string> by_provider = ask_rpm_about_each({"-q", "--whatprovides"}, names);
  Lookahead::Answers answers;
  for (size_t i = 0; i < std::min(by_name.size(), by_provider.size()); ++i) {
    if (!parse_rpm_listing(by_name[i]).empty()) {
      answers.emplace(names[i], by_name[i]);
    } else if (!contains(by_name[i], fmt::format("package {} is not installed\n", names[i]))) {
      continue;
    } else if (!parse_rpm_listing(by_provider[i]).empty()) {
      answers.emplace(names[i], fmt::format("{}{}", kProvidedBy, by_provider[i]));
    } else if (contains(by_provider[i], fmt::format("no package provides {}\n", names[i]))) {
      answers.emplace(names[i], "");
    }
  }
  return answers;
}

std::optional<PackageState> Rpm::read_answer(const PackageRequest& request, std::string_view answer) {
  const bool is_virtual = answer.starts_with(kProvidedBy);
  return is_virtual && !request.allow_virtual ? std::nullopt : merged_state(answer, is_virtual);
}

std::vector<std::string> Rpm::database_files() const {
  std::vector<std::string> files;
  for (const char* directory : {"/var/lib/rpm", "/usr/lib/sysimage/rpm"}) {
    for (const char* file : {"rpmdb.sqlite", "Packages", "Packages.db"})
      files.push_back(fmt::format("{}/{}", directory, file));
  }
  return files;
}

const RpmUpdates& RpmWithRepositories::updates(const std::vector<std::string>& options) {
  const bool reconfigured = configuration_.may_have_changed(run_, [&] {
    std::vector<std::string> files = configuration_paths();
    for (const std::string& path : configuration_paths()) {
      if (!is_directory(path)) continue;
      for (const std::string& name : list_directory(path)) files.push_back(join_path(path, name));
    }
    return files;
  });
  if (reconfigured) updates_.clear();
  return find_or_make(updates_, join(options, " "), [&] {
    const Inquiry inquiry;
    return find_updates(options);
  });
}

std::vector<PackageBuild> RpmWithRepositories::updates_of(const PackageRequest& request, const PackageState& state,
                                                          const StringMap<std::vector<PackageBuild>>& updates) {
  std::vector<PackageBuild> found;
  // An upgrade would take away what a name with a version in it asks for.
  if (!state.is_virtual && without_rpm_architecture(request.name) != state.name) return found;
  for (const std::string& name : distinct(state.builds, &PackageBuild::name)) {
    const std::vector<PackageBuild>* offered = find_value(updates, name);
    if (offered == nullptr) continue;
    std::ranges::copy_if(*offered, std::back_inserter(found), [&](const PackageBuild& build) {
      return is_for_named_architecture(request, build) && !contains(state.builds, build);
    });
  }
  return found;
}

std::optional<std::string> RpmWithRepositories::best_version(const PackageRequest& request,
                                                             const std::vector<PackageBuild>& available) const {
  std::vector<std::string> versions;
  for (const PackageBuild& build : available) {
    if (build.name == without_rpm_architecture(request.name) && is_for_named_architecture(request, build))
      versions.push_back(build.version);
  }
  const VersionRequirement wanted = requirement(request);
  std::optional<std::string> best = wanted.best_of(versions);
  if (!best && !wanted.exact())
    throw Error("package-no-version", "no version of {} is in the range '{}'", request.name, request.version);
  return best;
}

constexpr ProviderFactory kRpmProvider = make_provider<Rpm>;

}  // namespace bunraku::engine
