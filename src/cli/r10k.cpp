#include <algorithm>

#include "cli/deploy_report.h"
#include "cli/help.h"
#include "deploy/display.h"
#include "deploy/environment_deploy.h"
#include "deploy/release.h"
#include "support/log.h"
#include "support/process.h"
#include "support/text.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku::cli {
namespace {

constexpr Flag kR10kFlags[] = {
    {"config", "FILE", "Read this in place of r10k.yaml", 'c'},
    {"cachedir", "DIRECTORY", "Keep repositories and archives here"},
    {"modules", "", "deploy environment, display: the modules too", 'm'},
    {"puppetfile", "[FILE]", "puppetfile: the file to read; deploy: the same as --modules", 'p'},
    {"environment", "NAME", "deploy module: only in this environment", 'e'},
    {"force", "", "Discard local edits, and what no deploy put there"},
    {"exclude-spec", "", "Leave out the modules' spec directories"},
    {"default-branch-override", "BRANCH", "Try this before each module's default_branch"},
    {"moduledir", "DIRECTORY", "puppetfile: where modules go unless the file says"},
    {"module-exclude-regex", "REGEX", "puppetfile install: leave these modules alone"},
    {"detail", "", "deploy display: states and versions too"},
    {"fetch", "", "deploy display: ask the remotes for their branches"},
    {"format", "FORMAT", "deploy display: yaml or json"},
    {"verbose", "[LEVEL]", "Say what is done; the level may be from fatal to debug2", 'v'},
    {"color", "", "Colour the messages"},
    {"no-force", "", "The default"},
    {"incremental", "", "The default: only what differs is touched"},
    {"generate-types", "", "Accepted, and not needed"},
    {"puppet-path", "FILE", "Likewise"},
    {"puppet-conf", "FILE", "Likewise"},
    {"trace", "", "Likewise", 't'},
};

constexpr std::pair<std::string_view, log::Level> kR10kLevels[] = {
    {"fatal", log::Level::Err},     {"error", log::Level::Err},   {"warn", log::Level::Warning},
    {"notice", log::Level::Notice}, {"info", log::Level::Info},   {"debug", log::Level::Debug},
    {"debug1", log::Level::Debug},  {"debug2", log::Level::Debug}};

// The statuses that scripts know from r10k.
constexpr int kR10kUnconfigured = 8;
constexpr int kR10kWriteLocked = 16;

/// In `-v debug` the level is a word of its own.
void apply_r10k_logging(Invocation& invocation) {
  if (invocation.has("color")) log::options().color = true;
  const std::optional<std::string> given = invocation.value("verbose");
  if (!given) return;
  std::vector<std::string>& words = invocation.words;
  for (const auto& [name, level] : kR10kLevels) {
    const auto word = given->empty() ? std::find(words.begin(), words.end(), name) : words.end();
    if (word == words.end() && !equals_ignoring_case(*given, name)) continue;
    if (word != words.end()) words.erase(word);
    log::options().threshold = level;
    return;
  }
}

void log_r10k_modules(const std::vector<ModuleOutcome>& modules) {
  for (const ModuleOutcome& module : modules) {
    if (module.changed()) log::info(describe_module_outcome(module));
  }
}

class R10kRun {
 public:
  explicit R10kRun(Invocation& invocation)
      : invocation_(invocation),
        sources_(invocation.settings),
        config_(read_r10k_config(invocation.value("config"), sources_)) {
    apply_cache_flag(invocation, sources_);
    sources_.freshness = Sources::Freshness::Required;
    config_.exclude_spec = config_.exclude_spec || invocation.has("exclude-spec");
  }

  int puppetfile() {
    const std::string action = invocation_.take_action({"install", "check", "purge"});
    PuppetfileTask task{.source = puppetfile_source(),
                        .options = {.force = invocation_.has("force")},
                        .install = action == "install",
                        .excluded = invocation_.value("module-exclude-regex").value_or("")};
    if (task.source.path != absolute_path("Puppetfile")) task.options.lock = LockUse::Ignore;
    if (action != "check") {
      log_r10k_modules(deploy_puppetfile(sources_, std::move(task)).modules);
      return 0;
    }
    std::vector<Error> problems;
    read_puppetfile(task.source, problems);
    for (const Error& problem : problems) log::error(problem.render());
    if (problems.empty()) write_all(2, "Syntax OK\n", "standard error");
    return problems.empty() ? 0 : 1;
  }

  int deploy() {
    const std::string action = invocation_.take_action({"environment", "module", "display", "list"});
    if (config_.path.empty()) {
      log::error("there is no r10k.yaml here, in /etc/puppetlabs/r10k or in /etc; name one with --config");
      return kR10kUnconfigured;
    }
    if (action == "display" || action == "list") return display();
    if (!config_.write_lock.empty()) {
      log::error(fmt::format("{} forbids deploys: {}", config_.path, config_.write_lock));
      return kR10kWriteLocked;
    }
    const std::vector<std::string> directories =
        action == "module" ? deploy_modules(deployer()) : deploy_environments(deployer());
    if (action != "module" || !directories.empty()) run_postrun(directories);
    return failed_ ? 1 : 0;
  }

 private:
  bool wants_modules() const { return invocation_.has("modules") || invocation_.has("puppetfile"); }

  EnvironmentDeployer deployer() const {
    return {sources_,
            config_,
            {wants_modules(), invocation_.has("force"), invocation_.value("default-branch-override").value_or("")}};
  }

  PuppetfileSource puppetfile_source() {
    std::string path = invocation_.value("puppetfile").value_or("Puppetfile");
    if (path.empty() && !invocation_.words.empty()) {
      path = invocation_.words.back();
      invocation_.words.pop_back();
    }
    if (path.empty()) throw invocation_.usage_error("--puppetfile needs a value");
    if (!invocation_.words.empty()) throw invocation_.usage_error("'puppetfile' takes only an action and flags");
    return {absolute_path(path), absolute_path("."), invocation_.value("moduledir").value_or("modules")};
  }

  std::vector<std::string> environment_names() const {
    std::vector<std::string> names = invocation_.words;
    for (std::string& name : names) name = corrected_environment_name(name);
    return names;
  }

  int display() const {
    const std::string format = invocation_.value("format").value_or("yaml");
    if (format != "yaml" && format != "json") throw invocation_.usage_error("--format is yaml or json");
    const Value data = describe_deployment(
        sources_, config_, {environment_names(), wants_modules(), invocation_.has("detail"), invocation_.has("fetch")});
    print_line(format == "json" ? to_pretty_json(data) : to_yaml(data));
    return 0;
  }

  /// One environment's failure does not hold up the others.
  bool attempt(const BranchEnvironment& environment, FunctionRef<EnvironmentOutcome()> action) {
    try {
      log::info(fmt::format("deploying {}", environment.path()));
      const EnvironmentOutcome outcome = action();
      log_r10k_modules(outcome.modules);
      for (const ModuleOutcome& module : outcome.modules) modules_seen_.insert(module.pin.name);
      return outcome.changed;
    } catch (Error& error) {
      fail(error.prefix(fmt::format("environment '{}'", environment.directory)).render());
      return false;
    }
  }

  void fail(std::string message) {
    log::error(std::move(message));
    failed_ = true;
  }

  std::vector<BranchEnvironment> choose(const std::vector<BranchEnvironment>& all,
                                        const std::vector<std::string>& names) {
    std::vector<BranchEnvironment> chosen;
    std::vector<std::string> known;
    for (const BranchEnvironment& environment : all) {
      known.push_back(environment.directory);
      if (names.empty() || std::find(names.begin(), names.end(), environment.directory) != names.end())
        chosen.push_back(environment);
    }
    for (const std::string& name : names) {
      if (std::find(known.begin(), known.end(), name) != known.end()) continue;
      fail(Error("environment-not-found", "no source has a branch for the environment '{}'", name)
               .suggest(name, known)
               .render());
    }
    return chosen;
  }

  /// This and the next return the environments to tell the postrun command of.
  std::vector<std::string> deploy_environments(const EnvironmentDeployer& deployer) {
    const std::vector<BranchEnvironment> all = list_environments(sources_, config_, true);
    std::vector<std::string> directories;
    for (const BranchEnvironment& environment : choose(all, environment_names())) {
      attempt(environment, [&] { return deployer.deploy(environment); });
      directories.push_back(environment.directory);
    }
    if (config_.purges("deployment")) {
      for (const std::string& path : deployer.purge(all)) log::info("removed " + path);
    }
    return directories;
  }

  std::vector<std::string> deploy_modules(const EnvironmentDeployer& deployer) {
    std::vector<std::string> names = invocation_.words;
    for (std::string& name : names) name = short_module_name(name);
    std::vector<std::string> only;
    if (const auto name = invocation_.value("environment")) only.push_back(corrected_environment_name(*name));
    std::vector<std::string> changed;
    for (const BranchEnvironment& environment : choose(list_environments(sources_, config_, false), only)) {
      if (attempt(environment, [&] { return deployer.deploy_modules(environment, names); }))
        changed.push_back(environment.directory);
    }
    for (const std::string& name : names) {
      if (!failed_ && !modules_seen_.contains(name))
        log::warning(fmt::format("no deployed Puppetfile fetches a module '{}'", name));
    }
    return changed;
  }

  void run_postrun(const std::vector<std::string>& directories) {
    if (config_.postrun.empty()) return;
    std::vector<std::string> command = config_.postrun;
    for (std::string& word : command) word = replace_all(word, "$modifiedenvs", join(directories, " "));
    const ProcessResult result = run_process(command, {.output = Stream::Excerpt, .errors = Stream::Combine});
    if (result.succeeded()) return;
    log::warning(fmt::format("the postrun command {} exited with status {}: {}", command[0], result.status,
                             trim(result.output)));
  }

  Invocation& invocation_;
  Sources sources_;
  R10kConfig config_;
  StringSet modules_seen_;
  bool failed_ = false;
};

int run_r10k(Invocation& invocation) {
  apply_r10k_logging(invocation);
  const std::string action = invocation.take_action({"deploy", "puppetfile", "version", "help"}, "help");
  if (action == "help") {
    print(command_help(invocation.command));
    return 0;
  }
  if (action == "version") {
    print_line(fmt::format("r10k 3.15.4 (bunraku {})", program_version()));
    return 0;
  }
  R10kRun run(invocation);
  return action == "deploy" ? run.deploy() : run.puppetfile();
}

}  // namespace

constexpr Command kR10kCommand{
    .name = "r10k",
    .summary = "Deploy an environment for each branch of a control repository",
    .usage =
        "r10k deploy environment [NAME...] [--modules]\n"
        "r10k deploy module [NAME...] [--environment NAME]\n"
        "r10k deploy display [NAME...] [--modules] [--detail]\n"
        "r10k puppetfile install|check|purge",
    .example = "r10k deploy environment production --modules",
    .flags = kR10kFlags,
    .run = run_r10k,
};

}  // namespace bunraku::cli
