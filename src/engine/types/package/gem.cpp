// The providers gem and puppet_gem.

#include "engine/tools.h"
#include "engine/types/package/manager.h"
#include "engine/types/package/secret_options.h"
#include "environment/own_runtime.h"
#include "support/error.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {

std::vector<PackageState> parse_gem_listing(std::string_view output) {
  std::vector<PackageState> states;
  Regex::get(R"(^(\S+) \((.+)\)$)").each_match(output, [&](const Match& line) {
    Array versions;
    for (std::string_view item : split(line.group(2).value_or(""), ", ")) {
      item = without_prefix(item, "default: ");
      versions.push_back(Value::string(item.substr(0, item.find(' '))));
    }
    states.push_back({std::string(line.group(1).value_or("")), Value::array(std::move(versions))});
  });
  return states;
}

namespace {

class Gem final : public PackageManager {
 public:
  Gem(Run& run, const ProviderRow& row) : PackageManager(run, row, VersionScheme::Gem) {}

  std::vector<PackageState> list(const std::optional<std::string>& command) override {
    if (!command && !which(program_)) return {};
    return parse_gem_listing(run_gem(command, {"list", "--local"}));
  }

  std::string latest_version(const PackageRequest& request, const PackageState& /*state*/) override {
    std::vector<std::string> arguments{"list", "--remote", exact_pattern(request)};
    if (request.source) arguments = followed_by(arguments, {"--source", *request.source});
    const std::vector<PackageState> found = parse_gem_listing(run_gem(request.command, arguments));
    if (found.empty()) throw Error("package-unknown", "gem knows no version of {}", request.name);
    return std::string(found.front().ensure.as_array().front().as_string());
  }

  void install(const PackageRequest& request, const PackageState& /*state*/) override {
    std::vector<std::string> arguments = followed_by({"install"}, request.install_options);
    if (!request.version.empty()) arguments = followed_by(arguments, {"-v", requirement(request).with_commas()});
    arguments.emplace_back("--no-document");
    run_change(request, followed_by(arguments, what_to_install(request)));
  }

  void uninstall(const PackageRequest& request, const PackageState& /*state*/) override {
    run_change(request, followed_by({"uninstall", "--executables", "--all", request.name}, request.uninstall_options));
  }

 protected:
  std::optional<PackageState> query(const PackageRequest& request) override {
    std::vector<PackageState> found =
        parse_gem_listing(run_gem(request.command, {"list", "--local", exact_pattern(request)}));
    return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
  }

 private:
  static std::string exact_pattern(const PackageRequest& request) {
    return "\\A" + Regex::escape(request.name) + "\\z";
  }

  static std::vector<std::string> what_to_install(const PackageRequest& request) {
    if (!request.source) return {request.name};
    const std::string& source = *request.source;
    if (source.starts_with("puppet:")) throw Error("gem-source", "a gem cannot be installed from a puppet: URL");
    if (source.starts_with("file:")) return {std::string(without_prefix(without_prefix(source, "file:"), "//"))};
    return contains(source, "://") ? std::vector<std::string>{"--source", source, request.name} : std::vector{source};
  }

  std::string run_gem(const std::optional<std::string>& command, const std::vector<std::string>& arguments) const {
    ProcessOptions options = tool_options();
    options.environment.emplace_back("HOME", environment_variable("HOME"));  // For ~/.gemrc.
    std::vector<std::string> words = followed_by({command.value_or(program_)}, arguments);
    hide_gem_secrets(words, options);
    return run_tool(words, options);
  }

  /// gem can report an error and still succeed.
  void run_change(const PackageRequest& request, const std::vector<std::string>& arguments) const {
    const std::string output = run_gem(request.command, arguments);
    if (contains(output, "ERROR")) throw Error("tool-failed", "gem {} failed: {}", arguments.front(), trim(output));
  }

  /// Not a required command: a resource may name its own.
  std::string program_ =
      name() == "puppet_gem" ? own_runtime_path("bin/gem").value_or("/opt/puppetlabs/puppet/bin/gem") : "gem";
};

}  // namespace

constexpr ProviderFactory kGemProvider = make_provider<Gem>;

}  // namespace bunraku::engine
