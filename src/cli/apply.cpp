#include "pipeline/apply.h"

#include <algorithm>

#include "agent/agent_run.h"
#include "catalog/wire.h"
#include "cli/command.h"
#include "cli/log_flags.h"
#include "cli/restart.h"
#include "engine/run_turn.h"
#include "engine/signals.h"
#include "pipeline/log_destinations.h"
#include "support/files.h"
#include "support/regex.h"
#include "support/saved_text.h"
#include "support/text.h"

namespace bunraku::cli {
namespace {

constexpr Flag kApplyFlags[] = {
    {"execute", "CODE", "Apply this code in place of a file", 'e'},
    {"catalog", "FILE", "Apply a compiled catalog; - is standard input", 'c'},
    {"detailed-exitcodes", "", "Exit with 2 after changes, 4 after failures, 6 after both"},
    {"test", "", "The same as --verbose --show_diff --detailed-exitcodes --no-splay", 't'},
    {"loadclasses", "", "Include the classes that the last catalog summary lists", 'L'},
    kLogdestFlag,
    {"use-nodes", "", "Has no effect"},
};

NodeContext::Options apply_options(const Invocation& invocation) {
  NodeContext::Options options{.role = Role::Apply};
  if (invocation.has("loadclasses")) {
    const std::string names = read_file_if_present(invocation.settings.string("classfile")).value_or("");
    for (const std::string_view name : Regex::get(R"(\s+)").split(trim(names))) options.classes.emplace_back(name);
  }
  const std::vector<std::string>& files = invocation.words;
  if (invocation.has("catalog") || invocation.has("execute")) {
    options.code.main = MainManifest::of(invocation.value("execute").value_or(""));
  } else if (files.empty()) {
    options.code.main = MainManifest::of(read_text_input());
  } else {
    options.code.manifest = files.front();
    if (!path_exists(files.front())) throw Error("manifest-missing", "Could not find file {}", files.front());
    if (files.size() > 1) {
      log::warning("Only one file or directory is applied in a run; skipping " +
                   join({files.begin() + 1, files.end()}, ", "));
    }
  }
  return options;
}

Catalog read_catalog(const std::string& file, NodeContext& context) {
  if (file == "-") return catalog_from_json(read_text_input(), "standard input", &context.loader());
  return catalog_from_json(read_text_file(file), file, &context.loader());
}

/// For `LocalRun::set_origin`. Links are not resolved, since a deploy may move one.
std::string origin_of(const Invocation& invocation, const LoadedEnvironment::Options& code) {
  if (const std::optional<std::string> file = invocation.value("catalog")) {
    // Nothing says that two catalogs on standard input are related.
    return "catalog " + (*file == "-" ? new_uuid() : absolute_path(*file));
  }
  return code.manifest.empty() ? "code " + code.main.code : "manifest " + absolute_path(code.manifest);
}

int apply_manifest(Invocation& invocation) {
  const Settings& settings = invocation.settings;
  engine::claim_stop_signals();
  NodeContext::Options options = apply_options(invocation);
  engine::pause_for(static_cast<double>(remote::splay_seconds(settings)));
  // Facts that were gathered before the turn might describe the machine as the run before found it.
  const RunTurn turn = RunTurn::wait(settings);
  std::string origin = origin_of(invocation, options.code);
  NodeContext context(settings, std::move(options));
  LocalRun run(context);
  run.set_origin(std::move(origin));
  const std::optional<std::string> catalog_file = invocation.value("catalog");
  // The setting's default is the agent's.
  const bool with_summary = settings.given("write_catalog_summary") && settings.boolean("write_catalog_summary");
  const engine::Report report =
      run.apply(catalog_file ? read_catalog(*catalog_file, context) : run.compile(), with_summary);
  if (settings.boolean("summarize")) print(engine::summary_table(report.summary("user")));
  if (!report.completed) return finish(1);
  // Puppet heeds the flag only for manifests.
  const bool detailed = (invocation.has("detailed-exitcodes") || invocation.has("test")) && !catalog_file;
  return finish(detailed ? report.exit_status() : 0);
}

int run_apply(Invocation& invocation) {
  if (invocation.has("test")) {
    invocation.settings.set("splay", "false");
    invocation.settings.set("show_diff", "true");
    log::options().threshold = std::min(log::options().threshold, log::Level::Info);
  }
  const auto destinations = open_log_destinations(log_destinations(invocation));
  try {
    return apply_manifest(invocation);
  } catch (const Error& error) {
    if (!invocation.words.empty() || invocation.has("execute")) restart_if_overtaken(error);
    // Logged here, while the destinations are open.
    log::error(error.render());
    return 1;
  }
}

}  // namespace

constexpr Command kApplyCommand{
    .name = "apply",
    .summary = "Compile a manifest and make this machine match it",
    .usage = "apply [--noop] [--detailed-exitcodes] FILE|DIRECTORY\napply -e CODE\napply --catalog FILE",
    .example = "apply --noop --show_diff site.pp\napply --modulepath modules -e 'include ntp'",
    .flags = kApplyFlags,
    .run = run_apply,
    .notices_to_stdout = true,
};

}  // namespace bunraku::cli
