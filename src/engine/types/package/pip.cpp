// The providers pip, pip2 and pip3.

#include <algorithm>

#include "engine/machine_epoch.h"
#include "engine/tools.h"
#include "engine/types/package/manager.h"
#include "engine/types/package/secret_options.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// PEP 503: case does not count in a name, nor which of `-`, `_` and `.` stands between its words.
std::string normal_pip_name(std::string_view name) { return Regex::get("[-_.]+").replace_all(ascii_lower(name), "-"); }

std::vector<PackageState> parse_pip_versions(std::string_view output) {
  std::vector<PackageState> states;
  Regex::get(R"(^([^=\s]+)===?([^=\s]+)$)").each_match(output, [&](const Match& line) {
    const std::string name(line.group(1).value_or(""));
    const std::string version(line.group(2).value_or(""));
    states.push_back({.name = name, .ensure = Value::string(version), .builds = {{.name = name, .version = version}}});
  });
  return states;
}

/// From the output of `pip freeze`, the revision of each package that came from version control, by its normal name.
StringMap<std::string> parse_pip_revisions(std::string_view frozen) {
  StringMap<std::string> revisions;
  Regex::get(R"(^(?:-e|(\S+) @) [a-z]+\+\S+@(\w+)(?:#(?:egg=([-.\w]+))?\S*)?$)")
      .each_match(frozen, [&](const Match& line) {
        revisions.emplace(normal_pip_name(line.group(1).value_or(line.group(3).value_or(""))),
                          line.group(2).value_or(""));
      });
  return revisions;
}

/// Whether `ensure` is a revision, as in Puppet 8. The package's own version is that of its build.
bool has_revision(const PackageState& state) {
  return !state.builds.empty() && state.ensure != state.builds.front().version;
}

bool has_git_source(const PackageRequest& request) { return request.source && request.source->starts_with("git+"); }

/// The commit that a git source and the request's version name now. Empty if they name no branch or tag.
std::string remote_commit(const PackageRequest& request) {
  if (!request.source) return "";
  // An @ in the path starts a revision, and one before it ends a user's name.
  const auto source = Regex::get(R"(\Agit\+([^/]*(?://[^/]*)?[^@#]*)(?:@([^#]+))?)").search(*request.source);
  if (!source) return "";
  std::string revision(request.version.empty() ? source->group(2).value_or("HEAD") : request.version);
  if (Regex::get(R"(\A\h{40}\z)").matches(revision)) return revision;
  ProcessOptions options = tool_options();
  options.environment.emplace_back("GIT_TERMINAL_PROMPT", "0");
  // The address may hold a password, so it is no argument.
  const std::string url = Regex::get("['!]").replace_all(source->group(1).value_or(""), "'\\\\\\0'");
  options.environment.emplace_back("GIT_CONFIG_PARAMETERS", fmt::format("'remote.source.url={}'", url));
  const Inquiry inquiry;
  const std::string listing = run_tool({"git", "ls-remote", "source", revision, revision + "^{}"}, options);
  // pip prefers a branch. The commit of an annotated tag has a line of its own.
  for (const std::string& name :
       {"refs/heads/" + revision, "refs/tags/" + revision + "^{}", "refs/tags/" + revision, revision}) {
    for (const std::string_view line : output_lines(listing)) {
      if (line.ends_with("\t" + name)) return std::string(line.substr(0, line.find('\t')));
    }
  }
  return "";
}

bool is_older_on_pip(std::string_view a, std::string_view b) {
  return compare_package_versions(VersionScheme::Pip, a, b) < 0;
}

class Pip final : public PackageManager {
 public:
  Pip(Run& run, const ProviderRow& row) : PackageManager(run, row, VersionScheme::Pip) {}

  std::vector<PackageState> list(const std::optional<std::string>& command) override {
    if (!command && !which(program({}))) return {};
    if (const uint64_t epoch = machine_epoch(run_); std::exchange(listed_epoch_, epoch) != epoch) listed_.clear();
    return find_or_make(listed_, program(command), [&] { return list_afresh(program(command)); });
  }

  bool satisfies(const PackageRequest& request, const PackageState& state) override {
    if (!has_revision(state)) return PackageManager::satisfies(request, state);
    if (!request.source) return requirement(request).allows(state.builds.front().version);
    constexpr size_t kShortestCommit = 7;
    if (request.version.size() >= kShortestCommit && state.ensure.as_string().starts_with(request.version)) return true;
    return has_git_source(request) && state.ensure == remote_commit(request);
  }

  std::string latest_version(const PackageRequest& request, const PackageState& state) override {
    if (has_git_source(request) && has_revision(state)) {
      const std::string commit = remote_commit(request);
      return commit.empty() ? std::string(state.ensure.as_string()) : commit;
    }
    std::vector<std::string> versions = available_versions(request);
    const auto is_prerelease = [](const std::string& version) {
      return Regex::get(R"(\A[^+]*\d[-_.]?(a|b|c|rc|pre|dev))", Regex::kIgnoreCase).matches(version);
    };
    if (!contains(request.install_options, "--pre") && !std::ranges::all_of(versions, is_prerelease))
      std::erase_if(versions, is_prerelease);
    const std::string& newest = *std::ranges::max_element(versions, is_older_on_pip);
    // An upgrade leaves a package that is ahead of the index.
    const bool stays = !state.builds.empty() && !is_older_on_pip(state.builds.front().version, newest);
    return stays ? std::string(state.ensure.as_string()) : newest;
  }

  void install(const PackageRequest& request, const PackageState& state) override {
    run_install(request, {});
    if (!has_git_source(request) || !state.installed()) return;
    // pip leaves a package in place if the new commit has the same version.
    const std::optional<PackageState> now = query(request);
    if (now && now->ensure == state.ensure && has_revision(*now))
      run_install(request, {"--force-reinstall", "--no-deps"});
  }

  void uninstall(const PackageRequest& request, const PackageState& /*state*/) override {
    run_tool({program(request.command), "uninstall", "-y", "-q", request.name});
  }

 protected:
  std::optional<PackageState> query(const PackageRequest& request) override {
    for (PackageState& state : list(program(request.command))) {
      if (normal_pip_name(state.name) == normal_pip_name(request.name)) return std::move(state);
    }
    return std::nullopt;
  }

 private:
  /// Not a required command: a resource may name its own.
  std::string program(const std::optional<std::string>& command) const {
    if (command || name() != "pip") return command.value_or(name().str());
    for (const char* candidate : {"pip", "pip-python", "pip2", "pip-2"}) {
      if (which(candidate)) return candidate;
    }
    return "pip";
  }

  static std::vector<PackageState> list_afresh(const std::string& pip) {
    const Inquiry inquiry;
    const std::string frozen = run_tool({pip, "freeze", "--all"});
    // `freeze` gives no version for what came from a file, a URL or version control, and `list` gives no revision.
    if (!Regex::get(R"(^(-e|\S+ @) )").matches(frozen)) return parse_pip_versions(frozen);
    std::vector<PackageState> states =
        parse_pip_versions(run_tool({pip, "list", "--format=freeze", "--disable-pip-version-check"}));
    const StringMap<std::string> revisions = parse_pip_revisions(frozen);
    for (PackageState& state : states) {
      if (const std::string* revision = find_value(revisions, normal_pip_name(state.name)))
        state.ensure = Value::string(*revision);
    }
    return states;
  }

  /// Never empty. pip lists the versions that it has when it is asked for one that cannot exist.
  std::vector<std::string> available_versions(const PackageRequest& request) const {
    const auto ask = [&](const std::vector<std::string>& more) {
      std::vector<std::string> command =
          followed_by(followed_by({program(request.command), "install", request.name + "==9!0dev0+x"}, more),
                      request.install_options);
      ProcessOptions options = tool_options();
      hide_pip_secrets(command, options);
      const Inquiry inquiry;
      return run_process(command, options).output;
    };
    std::string output = ask({});
    // From 20.3 to 21.0, only the older resolver does so.
    if (!contains(output, "from versions:")) output = ask({"--use-deprecated=legacy-resolver"});
    const auto match = Regex::get(R"(from versions: (.+)\))").search(output);
    const std::string_view listed = match ? match->group(1).value_or("") : "none";
    if (listed == "none") throw Error("package-unknown", "pip knows no version of {}", request.name);
    return strings_of(split(listed, ", "), [](std::string_view version) { return std::string(version); });
  }

  void run_install(const PackageRequest& request, const std::vector<std::string>& more) const {
    const std::vector<std::string> action = followed_by({program(request.command), "install", "-q"}, more);
    std::vector<std::string> command =
        followed_by(followed_by(action, request.install_options), what_to_install(request));
    ProcessOptions options = tool_options();
    options.output = Stream::Excerpt;
    hide_pip_secrets(command, options);
    run_tool(command, options);
  }

  std::vector<std::string> what_to_install(const PackageRequest& request) const {
    if (request.source)
      return {fmt::format("{}{}{}#egg={}", *request.source, request.version.empty() ? "" : "@", request.version,
                          request.name)};
    if (request.latest) return {"--upgrade", request.name};
    const VersionRequirement wanted = requirement(request);
    return {request.name + (wanted.exact() ? "==" : "") + wanted.with_commas()};
  }

  StringMap<std::vector<PackageState>> listed_;  ///< By program.
  uint64_t listed_epoch_ = 0;
};

}  // namespace

constexpr ProviderFactory kPipProvider = make_provider<Pip>;

}  // namespace bunraku::engine
