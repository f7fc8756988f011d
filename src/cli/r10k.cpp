#include <algorithm>

#include "cli/command.h"
#include "cli/help.h"
#include "deploy/display.h"
#include "deploy/environment_deploy.h"
#include "support/log.h"
#include "support/ranges.h"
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

class R10kCommand {
 public:
  explicit R10kCommand(Invocation& invocation)
      : invocation_(invocation),
        sources_(invocation.settings),
        config_(read_r10k_config(invocation.value("config"), sources_)) {
    sources_.choose_cache(invocation.value("cachedir"));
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
      log_changed_modules(deploy_puppetfile(sources_, std::move(task)).modules);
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
    const EnvironmentDeployOptions options{wants_modules(), invocation_.has("force"),
                                           invocation_.value("default-branch-override").value_or("")};
    const bool succeeded =
        action == "module"
            ? deploy_r10k_modules(sources_, config_, options, invocation_.words, invocation_.value("environment"))
            : deploy_r10k_environments(sources_, config_, options, environment_names());
    return succeeded ? 0 : 1;
  }

 private:
  bool wants_modules() const { return invocation_.has("modules") || invocation_.has("puppetfile"); }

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
    return strings_of(invocation_.words, corrected_environment_name);
  }

  int display() const {
    const std::string format = invocation_.choice("format", {"yaml", "json"});
    const Value data = describe_deployment(
        sources_, config_, {environment_names(), wants_modules(), invocation_.has("detail"), invocation_.has("fetch")});
    print_line(format == "json" ? to_pretty_json(data) : to_yaml(data));
    return 0;
  }

  Invocation& invocation_;
  Sources sources_;
  R10kConfig config_;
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
  R10kCommand run(invocation);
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
