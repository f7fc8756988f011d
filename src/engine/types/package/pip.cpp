// The providers pip, pip2 and pip3.

#include <algorithm>

#include "engine/tools.h"
#include "engine/types/package/manager.h"
#include "engine/types/package/secret_options.h"
#include "support/error.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// PEP 503: case does not count in a name, nor which of `-`, `_` and `.` stands between its words.
std::string normal_pip_name(std::string_view name) { return Regex::get("[-_.]+").replace_all(ascii_lower(name), "-"); }

class Pip final : public PackageManager {
 public:
  Pip(Run& run, const ProviderRow& row) : PackageManager(run, row, VersionScheme::Pip) {}

  std::vector<PackageState> list(const std::optional<std::string>& command) override {
    std::vector<PackageState> states;
    if (!command && !which(program({}))) return states;
    const std::string frozen = run_tool({program(command), "freeze", "--all"});
    Regex::get(R"(^([^=\s]+)===?([^=\s]+)$)").each_match(frozen, [&](const Match& line) {
      states.push_back({std::string(line.group(1).value_or("")), Value::string(line.group(2).value_or(""))});
    });
    return states;
  }

  std::string latest_version(const PackageRequest& request, const PackageState& /*state*/) override {
    // pip lists the versions that it has when it is asked for one that cannot exist.
    std::vector<std::string> command =
        followed_by({program(request.command), "install", request.name + "==9!0dev0+x"}, request.install_options);
    ProcessOptions options = tool_options();
    hide_pip_secrets(command, options);
    const ProcessResult result = run_process(command, options);
    const auto match = Regex::get(R"(from versions: (.+)\))").search(result.output);
    const std::vector<std::string_view> listed = split(match ? match->group(1).value_or("") : "", ", ");
    if (listed.empty() || listed.front() == "none")
      throw Error("package-unknown", "pip knows no version of {}", request.name);
    return std::string(*std::max_element(listed.begin(), listed.end(), [](std::string_view a, std::string_view b) {
      return compare_package_versions(VersionScheme::Pip, a, b) < 0;
    }));
  }

  void install(const PackageRequest& request, const PackageState& /*state*/) override {
    std::vector<std::string> command = followed_by(
        followed_by({program(request.command), "install", "-q"}, request.install_options), what_to_install(request));
    ProcessOptions options = tool_options();
    options.output = Stream::Excerpt;
    hide_pip_secrets(command, options);
    run_tool(command, options);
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

  std::vector<std::string> what_to_install(const PackageRequest& request) const {
    if (request.source)
      return {fmt::format("{}{}{}#egg={}", *request.source, request.version.empty() ? "" : "@", request.version,
                          request.name)};
    if (request.latest) return {"--upgrade", request.name};
    const VersionRequirement wanted = requirement(request);
    return {request.name + (wanted.exact() ? "==" : "") + wanted.with_commas()};
  }
};

}  // namespace

constexpr ProviderFactory kPipProvider = make_provider<Pip>;

}  // namespace bunraku::engine
